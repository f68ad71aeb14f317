package stream

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"

	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/jobs/dbscan"
)

// A checkpoint file is a line with its version and a checksum of the rest, a line
// of JSON with the run's progress, and the clusterer's own checkpoint.
const (
	checkpointVersion = 1
	checkpointMark    = "quarry-checkpoint"
	checkpointHeader  = checkpointMark + " %d %d\n"
)

// progress is a run's state beside the clusterer's. Its field names are a file format.
type progress struct {
	Space      dbscan.Space
	TimeColumn string
	// ColumnsInferred says that no option named the columns.
	ColumnsInferred bool `json:",omitempty"`
	cursor
	Provisional      *provisional `json:",omitempty"`
	Good, Bad, Noise int64
	// NonRows counts the records that are labelled NA and are not rows.
	NonRows int64 `json:",omitempty"`
	labelling
	Changes map[stream.Change]int64
	Recent  []Event
	Reached *topicProgress `json:",omitempty"`
}

func errNoCheckpoint(name string) error {
	return fmt.Errorf("%s is not a checkpoint: name another file", name)
}

// readCheckpoint reads only the start of a file that is something else.
func readCheckpoint(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := bufio.NewReader(file)
	if start, _ := content.Peek(len(checkpointMark)); len(start) > 0 && string(start) != checkpointMark {
		return nil, errNoCheckpoint(path)
	}
	return io.ReadAll(content)
}

// inRedis reports whether the state is kept there, for lack of a file.
func (r *run) inRedis() bool { return r.Checkpoint == "" && r.global != nil }

func (r *run) stateName() string {
	if r.inRedis() {
		return r.global.StateKey() + " in Redis"
	}
	return r.Checkpoint
}

// stateFlag is the flag that says where the state is.
func (r *run) stateFlag() string {
	if r.inRedis() {
		return "--group"
	}
	return "--checkpoint"
}

func (r *run) noteResuming() {
	r.note("resuming from %s after %s", r.stateName(), output.Plural(int(r.Good+r.Bad), "row"))
}

func (r *run) save(ctx context.Context) error {
	if r.stateName() == "" || r.Good == 0 {
		return nil
	}
	state, errState := r.clusterer.MarshalBinary()
	body, errBody := json.Marshal(r.progress)
	if err := errors.Join(errState, errBody, r.labels.sync()); err != nil {
		return err
	}
	body = append(append(body, '\n'), state...)
	content := append(fmt.Appendf(nil, checkpointHeader, checkpointVersion, crc32.ChecksumIEEE(body)), body...)
	note := "%s holds rows of the input, and is readable only by you"
	var err error
	if r.inRedis() {
		note, err = "%s holds rows of the input", r.global.Save(ctx, content)
	} else {
		err = output.WriteBytesPrivate(r.Checkpoint, content)
	}
	if err == nil && !r.saved {
		r.saved = true
		r.note(note, r.stateName())
	}
	return err
}

// startNew sets up a stream that has seen no rows.
func (r *run) startNew() (err error) {
	r.Scale, r.TimeColumn = cmp.Or(r.Scale, scale.None), r.Table.Time
	r.Changes = map[stream.Change]int64{stream.Born: 0, stream.Split: 0, stream.Merged: 0, stream.Died: 0}
	r.clusterer, err = stream.New(r.Config.Config)
	return err
}

// start loads the checkpoint, or begins afresh if there is none and none is needed.
func (r *run) start(ctx context.Context, needed bool) (err error) {
	if r.Paper = r.Paper || r.Method == MethodPaper; r.Paper {
		r.Method = MethodPaper
	}
	content, err := readCheckpoint(r.Checkpoint)
	if r.inRedis() {
		content, err = r.global.Load(ctx)
	}
	if !needed && (errors.Is(err, fs.ErrNotExist) || err == nil && len(content) == 0) {
		err = r.startNew()
	} else if err == nil {
		err = r.load(content)
	}
	if err != nil {
		return err
	}
	r.Parameters = r.clusterer.Status().Parameters
	if r.Timed() && r.Table.Time == "" {
		return errors.New("a window or horizon that is a duration needs a time column: name it with --time")
	}
	for _, span := range r.Queries {
		if _, err := r.clusterer.Query(span); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) load(content []byte) (err error) {
	var version int
	var checksum uint32
	_, body, _ := bytes.Cut(content, []byte("\n"))
	_, err = fmt.Fscanf(bytes.NewReader(content), checkpointHeader, &version, &checksum)
	switch {
	case version > checkpointVersion:
		return fmt.Errorf("%s has checkpoint format %d, and this release reads up to %d: use a newer Quarry", r.stateName(), version, checkpointVersion)
	case err != nil:
		return errNoCheckpoint(r.stateName())
	}
	line, state, _ := bytes.Cut(body, []byte("\n"))
	if checksum != crc32.ChecksumIEEE(body) || json.Unmarshal(line, &r.progress) != nil || r.Changes == nil {
		return fmt.Errorf("the checkpoint %s is damaged: delete it to start again", r.stateName())
	}
	if r.clusterer, err = stream.Restore(state, r.Options); err != nil {
		return fmt.Errorf("%s: %w", r.stateName(), err)
	}
	was := r.clusterer.Status().Parameters
	return cmp.Or(
		adopt(r, "eps", &r.Eps, was.Eps), adopt(r, "min-points", &r.MinPoints, was.MinPoints),
		adopt(r, "window", &r.Window, was.Window), adopt(r, "horizon", &r.Horizon, was.Horizon),
		adopt(r, "method", &r.Method, methodName(was.Paper)), adopt(r, "nodes", &r.Nodes, was.Nodes),
		adopt(r, "scale", &r.Scale, r.Space.Scaler.Method), adopt(r, "time", &r.Table.Time, r.TimeColumn),
	)
}

// adopt takes a setting from the checkpoint, unless another was asked for.
func adopt[T comparable](r *run, flag string, asked *T, stored T) error {
	var none T
	switch {
	case *asked == none || *asked == stored:
		*asked = stored
		return nil
	case stored == none:
		return r.mismatch(flag, "not set")
	}
	return r.mismatch(flag, stored)
}

func (r *run) mismatch(flag string, stored any) error {
	return fmt.Errorf("%s was made with --%s %v: leave the flag out, or name another %s", r.stateName(), flag, stored, r.stateFlag())
}

func methodName(paper bool) string {
	if paper {
		return MethodPaper
	}
	return MethodDefault
}

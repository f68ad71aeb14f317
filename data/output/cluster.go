package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/objects"
)

// Text is content that tasks have left with an engine, each its own part.
type Text engine.Kept[byte]

// streamedBytes is how much kept content is in memory at once.
const streamedBytes = 8 << 20

// Save puts the text at path, as [Write] does. On a cluster a worker writes it,
// unless path is standard output, a pipe or a device, which only the driver has.
func (t Text) Save(ctx context.Context, on engine.Options, path string) error {
	return save(ctx, on, path, textTask, t)
}

// Stream writes the text to w, a few megabytes at a time. ctx is a task's, or
// comes from [engine.OnDriver].
func (t Text) Stream(ctx context.Context, w io.Writer) error {
	for chunk := range engine.Kept[byte](t).Chunks(streamedBytes) {
		data, err := chunk.Load(ctx)
		if err == nil {
			_, err = w.Write(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// KeptLabels is [Labels] whose values tasks have left with an engine.
type KeptLabels struct {
	Values engine.Kept[int32]
	Names  []string
	// Runs divides the input's rows.
	Runs []RowRun
}

// RowRun is some successive rows of an input.
type RowRun struct {
	Rows int
	// Skipped lists, from 0 at the run's start, those that were not used.
	Skipped engine.Kept[int64]
}

// Save puts the label file at path. On a cluster it does so as [Text.Save] does.
func (l Labels) Save(ctx context.Context, on engine.Options, path string) error {
	if l.Kept == nil {
		return Write(path, l.Write)
	}
	return save(ctx, on, path, labelsTask, *l.Kept)
}

// Stream writes the label file's content to w, a run at a time; see [Text.Stream].
func (l KeptLabels) Stream(ctx context.Context, w io.Writer) error {
	header, rest := labelHeader, l.Values
	for _, run := range l.Runs {
		var kept engine.Kept[int32]
		kept, rest = rest.Cut(run.Rows - run.Skipped.Len())
		values, err := engine.LoadInts(ctx, kept)
		if err != nil {
			return err
		}
		skipped, err := engine.LoadInts(ctx, run.Skipped)
		if err != nil {
			return err
		}
		if err := (Labels{Values: values, Names: l.Names, Skipped: skipped}).writeAfter(w, header); err != nil {
			return err
		}
		header = ""
	}
	return nil
}

type streamer interface {
	Stream(ctx context.Context, w io.Writer) error
}

var (
	textTask   = newSaveTask[Text]("output.text")
	labelsTask = newSaveTask[KeptLabels]("output.labels")
)

// save has a worker fill the temporary file that the driver then puts in place.
func save[Content streamer](ctx context.Context, on engine.Options, path string, task engine.Task[Content, destination, struct{}], content Content) error {
	info, err := os.Stat(path)
	if !on.OnCluster() || standardStream(path) != nil || err == nil && !info.Mode().IsRegular() {
		return Write(path, func(w io.Writer) error { return content.Stream(engine.OnDriver(ctx, on.Engine), w) })
	}
	submit := func(pending string) error {
		if _, err := engine.Collect(ctx, on.Engine, engine.Map(engine.From([]Content{content}), task, destination{path, pending})); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		return nil
	}
	if objects.At(path) != nil { // whose writes are atomic in themselves
		return submit("")
	}
	pending, err := createNamed(path)
	if err != nil {
		return explain(path, err)
	}
	defer pending.discard()
	takeBack := lendToGroup(pending.File)
	if err := submit(pending.Name()); err != nil {
		return err
	}
	if err := takeBack(); err != nil {
		return explain(path, err)
	}
	return explain(path, pending.commit())
}

// lendToGroup lets a worker under another user fill the file, if its group may write
// in the folder and so could replace the file anyway.
func lendToGroup(file *os.File) (takeBack func() error) {
	const groupWrites = 0o020
	var own, folder unix.Stat_t
	if unix.Stat(file.Name(), &own) != nil || unix.Stat(filepath.Dir(file.Name()), &folder) != nil ||
		folder.Mode&groupWrites == 0 || folder.Mode&unix.S_ISVTX != 0 || folder.Gid != own.Gid || file.Chmod(fs.FileMode(own.Mode).Perm()|groupWrites) != nil {
		return func() error { return nil }
	}
	return func() error { return file.Chmod(fs.FileMode(own.Mode).Perm()) }
}

// destination is an output, and the temporary file that will become it.
type destination struct{ Path, Pending string }

// newSaveTask returns a task that neither creates nor truncates its file: it must
// be the driver's, and two attempts at once write the same bytes to the same places.
func newSaveTask[Content streamer](name string) engine.Task[Content, destination, struct{}] {
	return engine.NewTask(name, func(ctx context.Context, _ int, content Content, to destination) (struct{}, error) {
		write := func(file io.Writer) error {
			return packAs(to.Path, file, func(w io.Writer) error { return content.Stream(ctx, w) })
		}
		if store := objects.At(to.Path); store != nil {
			return struct{}{}, store.Write(ctx, to.Path, write)
		}
		file, err := os.OpenFile(to.Pending, os.O_WRONLY, 0)
		if errors.Is(err, fs.ErrNotExist) {
			err = errors.New("the workers do not see its folder: choose one that they share with this machine")
		}
		if err != nil {
			return struct{}{}, err
		}
		return struct{}{}, cmp.Or(write(file), file.Sync(), file.Close())
	})
}

package stream

import (
	"bufio"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/data/output"
)

// gap is a run of NA labels, after a number of good ones.
type gap struct{ After, Rows int64 }

// labelling is how far the labels have come.
type labelling struct {
	Labelled int64
	Gaps     []gap // that wait for the labels before them
	// LabelBytes is the size of the label file, or 0 if there is none. LabelSum is its
	// CRC-32, or 0 in a checkpoint that has none.
	LabelBytes int64
	LabelSum   uint32 `json:",omitempty"`
	// Emitted counts the labels that the last run gave out by its end, its open window's too.
	// A file is cut back and has them again; any other output does not.
	Emitted int64 `json:",omitempty"`
}

// tally adds bytes of the label file to its size and checksum.
type tally labelling

func (t *tally) Write(p []byte) (int, error) {
	t.LabelBytes, t.LabelSum = t.LabelBytes+int64(len(p)), crc32.Update(t.LabelSum, crc32.IEEETable, p)
	return len(p), nil
}

// lines returns how many rows have had their label, of a stream with so many bad ones.
func (l *labelling) lines(bad int64) int64 {
	for _, waiting := range l.Gaps {
		bad -= waiting.Rows
	}
	return l.Labelled + bad
}

// recognises reports whether the file at path starts with the labels that were
// written, and if so takes its checksum.
func (l *labelling) recognises(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var found tally
	if _, err := io.CopyN(&found, file, l.LabelBytes); err != nil || l.LabelBytes == 0 || l.LabelSum != 0 && found.LabelSum != l.LabelSum {
		return false
	}
	l.LabelSum = found.LabelSum
	return true
}

func (l *labelling) skipAfter(good, count int64) {
	if len(l.Gaps) == 0 || l.Gaps[len(l.Gaps)-1].After != good {
		l.Gaps = append(l.Gaps, gap{After: good})
	}
	l.Gaps[len(l.Gaps)-1].Rows += count
}

// labelFile writes labels in the form of [output.Labels]. With nowhere to write, it only counts.
type labelFile struct {
	*labelling
	out  *bufio.Writer
	file *os.File     // if it opened one
	lock *flock.Flock // if that is a regular one
	// repeatCount is how many of the next labels were emitted before.
	repeatCount int64
}

func newLabelWriter(w io.Writer, reached *labelling) *labelFile {
	l := &labelFile{labelling: reached, out: bufio.NewWriterSize(io.MultiWriter(w, (*tally)(reached)), 64<<10)}
	if l.LabelBytes == 0 {
		l.line("label")
	}
	return l
}

// openLabels starts a file to append to anew, or cuts it back to where a checkpoint left it.
func openLabels(path string, reached *labelling, bad int64) (*labelFile, error) {
	info, err := os.Stat(path)
	regular := path != "" && !output.IsStdout(path) && (err != nil || info.Mode().IsRegular())
	lines := reached.lines(bad)
	if !regular || lines == 0 {
		reached.LabelBytes, reached.LabelSum = 0, 0
	}
	repeatCount := max(0, reached.Emitted-lines)
	switch {
	case path == "":
		return &labelFile{labelling: reached}, nil
	case output.IsStdout(path):
		l := newLabelWriter(os.Stdout, reached)
		l.repeatCount = repeatCount
		return l, nil
	case output.Compressed(path):
		return nil, fmt.Errorf("%s cannot be compressed, since labels are appended to it: name a plain file", path)
	case regular && lines > 0 && !reached.recognises(path):
		return nil, fmt.Errorf("%s lacks the labels of the %s before the checkpoint: name the same label file as before, or start again", path, output.Plural(int(lines), "row"))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	l := newLabelWriter(file, reached)
	if l.file = file; regular {
		if l.lock, err = lockFor(path, path); err == nil {
			err = file.Truncate(reached.LabelBytes)
		}
	} else {
		l.repeatCount = repeatCount
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *labelFile) line(text string) {
	if l.repeatCount > 0 {
		l.repeatCount--
	} else if l.out != nil {
		_, _ = l.out.WriteString(text) // Flush reports the error
		_ = l.out.WriteByte('\n')
	}
}

func (l *labelFile) fillGap() {
	if len(l.Gaps) > 0 && l.Gaps[0].After == l.Labelled {
		for range l.Gaps[0].Rows {
			l.line("NA")
		}
		l.Gaps = l.Gaps[1:]
	}
}

func (l *labelFile) write(windows []stream.Window) error {
	if l == nil {
		return nil
	}
	l.fillGap()
	for _, w := range windows {
		for _, label := range w.Labels {
			l.line(strconv.Itoa(label))
			l.Labelled++
			l.fillGap()
		}
	}
	if l.out == nil {
		return nil
	}
	return l.out.Flush()
}

// sync puts the labels on the disk, which must come before a checkpoint that counts them.
func (l *labelFile) sync() error {
	if l == nil || l.lock == nil {
		return nil
	}
	return l.file.Sync()
}

func (l *labelFile) close() {
	if l != nil && l.file != nil {
		l.file.Close()
	}
	if l != nil && l.lock != nil {
		l.lock.Close()
	}
}

package input

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// logDirectory holds a log that a test appends to and rotates.
type logDirectory struct {
	*testing.T
	directory string
}

func (d logDirectory) path(suffix string) string { return filepath.Join(d.directory, "app.log"+suffix) }

func (d logDirectory) check(err error) {
	if d.Helper(); err != nil {
		d.Fatal(err)
	}
}

func (d logDirectory) appendText(suffix, text string) {
	file, err := os.OpenFile(d.path(suffix), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	d.check(err)
	defer file.Close()
	_, err = file.WriteString(text)
	d.check(err)
}

func (d logDirectory) rename(to string) { d.check(os.Rename(d.path(""), d.path(to))) }

func (d logDirectory) copyTruncate(to string) {
	content, err := os.ReadFile(d.path(""))
	d.check(err)
	d.appendText(to, string(content))
	d.check(os.Truncate(d.path(""), 0))
}

func (d logDirectory) compress(suffix string) {
	content, err := os.ReadFile(d.path(suffix))
	d.check(err)
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err = writer.Write(content)
	d.check(errors.Join(err, writer.Close()))
	d.appendText(suffix+".gz", compressed.String())
	d.check(os.Remove(d.path(suffix)))
}

// readFiles returns the text of each file, from the reader that is open if there is one, until the follower stops.
func (d logDirectory) readFiles(follower *Follower, reader *Reader) (texts []string) {
	for {
		if reader == nil {
			var err error
			if reader, _, err = follower.Next(); errors.Is(err, io.EOF) {
				return texts
			}
			d.check(err)
		}
		text, err := io.ReadAll(reader)
		d.check(err)
		texts, reader = append(texts, string(text)), nil
	}
}

// Each case starts when "first line\n" has been read, and expects the rest of that file and then each later one.
var rotationCases = map[string]struct {
	rotate   func(logDirectory)
	expected []string
}{
	"growth": {func(d logDirectory) { d.appendText("", "a\n") }, []string{"a\n"}},
	"rename": {func(d logDirectory) {
		d.rename(".1")
		d.appendText("", "b\n")
		d.appendText(".1", "a\n")
	}, []string{"a\n", "b\n"}},
	"rename with an empty successor": {func(d logDirectory) {
		d.rename(".old")
		d.appendText("", "")
		d.appendText(".old", "a\n")
	}, []string{"a\n"}},
	"rename with equal content": {func(d logDirectory) {
		d.rename(".1")
		d.appendText("", "first line\n")
	}, []string{"", "first line\n"}},
	"copytruncate and growth past the offset": {func(d logDirectory) {
		d.appendText("", "a\n")
		d.copyTruncate(".1")
		d.appendText("", "a longer line than before\n")
	}, []string{"a\n", "a longer line than before\n"}},
	"copytruncate with a hole": {func(d logDirectory) {
		d.copyTruncate(".1")
		d.appendText("", strings.Repeat("\x00", 11)+"b\n")
	}, []string{"", "b\n"}},
	"three rotations with compression": {func(d logDirectory) {
		d.appendText(".4", "an older file\n")
		d.appendText("", "a\n")
		d.rename(".3")
		d.appendText(".2", "b\n")
		d.appendText(".1", "c\n")
		d.appendText("", "d\n")
		d.compress(".3")
		d.compress(".2")
	}, []string{"a\n", "b\n", "c\n", "d\n"}},
	"rotation into a subdirectory": {func(d logDirectory) {
		d.appendText("", "a\n")
		d.check(os.Mkdir(d.path(".d"), 0o700))
		d.rename(".d/app.log.2")
		d.appendText(".d/app.log.1", "b\n")
		d.appendText("", "c\n")
	}, []string{"a\n", "b\n", "c\n"}},
	"dated names beside other files": {func(d logDirectory) {
		d.appendText("-20250131", "an older file\n")
		d.rename("-20250201")
		d.appendText("-20250202", "b\n")
		d.appendText(".labels", "other\n")
		d.appendText("", "c\n")
	}, []string{"", "b\n", "c\n"}},
}

func TestFollowerReadsEachLineOnce(t *testing.T) {
	const first = "first line\n"
	for name, c := range rotationCases {
		for _, restart := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", restart ", restart), func(t *testing.T) {
				t.Parallel()
				d := logDirectory{t, t.TempDir()}
				d.appendText("", first)
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				follower, err := Follow(ctx, d.path(""), FollowOptions{})
				d.check(err)
				defer follower.Close()
				reader, _, err := follower.Next()
				d.check(err)
				bookmark := follower.Bookmark()
				c.rotate(d)
				if restart {
					follower, err = Follow(ctx, d.path(""), FollowOptions{From: bookmark})
					d.check(err)
					defer follower.Close()
					reader = nil
				}
				follower.rotationGrace, follower.drainTimeout = 0, time.Minute
				stop()
				expected := slices.Concat([]string{first + c.expected[0]}, c.expected[1:])
				if texts := d.readFiles(follower, reader); !slices.Equal(texts, expected) {
					t.Errorf("read %q, expected %q", texts, expected)
				}
			})
		}
	}
}

func TestFollowerReportsAMissingPredecessor(t *testing.T) {
	d := logDirectory{t, t.TempDir()}
	d.appendText("", "first line\n")
	var notes []string
	options := FollowOptions{From: BookmarkFile(d.path("")), OnNote: func(note string) { notes = append(notes, note) }}
	d.check(os.WriteFile(d.path(""), []byte("another line\n"), 0o600))
	follower, err := Follow(t.Context(), d.path(""), options)
	d.check(err)
	defer follower.Close()
	if _, origin, err := follower.Next(); err != nil || origin != Replaced || !strings.Contains(notes[0], "no longer in or below") {
		t.Errorf("origin %v, notes %q, %v", origin, notes, err)
	}
}

func TestHoldUnterminatedKeepsTheLastLineApart(t *testing.T) {
	reader := FromText("text", "a\nb")
	reader.HoldUnterminated()
	whole, err := reader.Next(nil)
	_, end := reader.Next(nil)
	last, _ := reader.Unterminated()
	if err != nil || string(whole.Text) != "a\n" || !errors.Is(end, io.EOF) || string(last.Text) != "b" || last.Line != 2 {
		t.Errorf("%+v, %v; %v; %+v", whole, err, end, last)
	}
}

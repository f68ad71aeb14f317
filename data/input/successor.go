package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
)

// successor is an open file that a [Follower] has yet to read.
type successor struct {
	*trackedFile
	origin  Origin
	foundAt time.Time
}

// findResumed returns the bookmarked file, or nil. It closes live unless it returns it.
func (f *Follower) findResumed(live *trackedFile) *trackedFile {
	quality := noMatch
	if live != nil {
		quality = live.compare(f.From)
	}
	if quality == sameInode {
		return live
	}
	rotated, rotatedQuality := f.openRotated(f.From)
	if quality == sameContent && rotatedQuality != sameInode {
		rotated.close()
		return live
	}
	live.close()
	return rotated
}

// openRotated returns the sibling that matches b, or nil.
func (f *Follower) openRotated(b Bookmark) (*trackedFile, match) {
	const maxAttempts = 10 // A rotation may rename it between the search and the opening.
	for range maxAttempts {
		siblings := listSiblings(f.path)
		found, quality := findBookmarked(siblings, b)
		if quality == noMatch {
			if sameListing(siblings, listSiblings(f.path)) {
				break
			}
			continue
		}
		file, err := openTracked(found.path)
		if err == nil && os.SameFile(file.info, found.info) {
			file.bookmark.ModTime = b.ModTime
			f.notef("%s was rotated; reading the rest of %s", f.path, found.path)
			return file, quality
		}
		file.close()
	}
	return nil, noMatch
}

// openLive opens the file at the followed path. It returns nil if that is absent or empty.
func (f *Follower) openLive() (*trackedFile, error) {
	file, err := openTracked(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, io.EOF): // EOF: it was truncated meanwhile.
		return nil, nil
	case errors.Is(err, errNotRegular):
		return nil, fmt.Errorf("%s %w, so it cannot be followed", Name(f.path), err)
	case err != nil:
		return nil, err
	case file.compressed:
		file.close()
		return nil, fmt.Errorf("%s is compressed, so it cannot be followed", f.path)
	case file.bookmark.Size == 0:
		file.close()
		return nil, nil
	}
	return file, nil
}

// enqueueSuccessors opens a new file at the path, and those that were rotated before it.
// An empty file is no successor yet: the writer may still have the old one open.
func (f *Follower) enqueueSuccessors() error {
	if info, err := os.Stat(f.path); err == nil && (info.Size() == 0 && info.Mode().IsRegular() || f.isOpen(info)) {
		return nil
	}
	live, err := f.openLive()
	if live == nil {
		return err
	}
	last := f.current.bookmark
	if len(f.queue) > 0 {
		last = f.queue[len(f.queue)-1].bookmark
	}
	if last.Size == 0 {
		f.queue = append(f.queue, successor{trackedFile: live})
		return nil
	}
	siblings := listSiblings(f.path)
	rotated, origin := listSuccessors(f.path, siblings, last)
	files, err := f.openAll(rotated, last.ModTime)
	files = append(files, live)
	info, _ := os.Stat(f.path)
	if stable := os.SameFile(info, live.info) && sameListing(siblings, listSiblings(f.path)); !stable || err != nil {
		for _, file := range files {
			file.close()
		}
		if !stable {
			return nil // A rotation is under way; the next poll sees its result.
		}
		return err
	}
	for _, file := range files {
		f.queue = append(f.queue, successor{file, origin, time.Now()})
		origin = Rotated
	}
	return nil
}

func (f *Follower) openAll(rotated []sibling, minModTime time.Time) (files []*trackedFile, _ error) {
	for _, s := range rotated {
		if f.isOpen(s.info) {
			continue
		}
		file, err := openTracked(s.path)
		if err != nil {
			return files, fmt.Errorf("cannot read the rotated file %s: %w", s.path, err)
		}
		if file.compressed { // Its own time may be that of the compression.
			file.bookmark.ModTime = minModTime
		}
		files = append(files, file)
	}
	return files, nil
}

func (f *Follower) isOpen(info fs.FileInfo) bool {
	return os.SameFile(info, f.current.info) ||
		slices.ContainsFunc(f.queue, func(s successor) bool { return os.SameFile(info, s.info) })
}

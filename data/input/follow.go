package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

const pollInterval = 50 * time.Millisecond

// FollowOptions holds the options of [Follow]. The zero value works.
type FollowOptions struct {
	// Encoding is as for [Open].
	Encoding string
	// From is the file to start with, even if it has been rotated since.
	From Bookmark
	// OnNote, if set, is told of waits, rotations and bytes that could not be read.
	OnNote func(string)
}

// Origin says how a followed file relates to the one before it, or to [FollowOptions.From].
type Origin int

const (
	// Resumed is the bookmarked file, or the first file if there is no bookmark.
	Resumed Origin = iota
	// Rotated is the successor of a file that still exists under a numbered or dated name.
	Rotated
	// Replaced is the successor of any other file. It may be that
	// file rewritten, and so repeat its lines.
	Replaced
)

// Follower reads a growing file, and each file that takes its path after a rotation by
// rename or by copy and truncate. It first reads the rest of the rotated file, and any that
// were rotated in between, also if they were compressed. It looks for those in the same
// directory and its subdirectories, one level down.
type Follower struct {
	FollowOptions
	ctx  context.Context
	path string
	// rotationGrace is how long a rotated file must be idle before its successor is read,
	// since a writer may not have reopened the path yet.
	rotationGrace time.Duration
	// drainTimeout is how long after stoppedAt it goes on reading what is already written.
	drainTimeout time.Duration
	stoppedAt    time.Time
	stopped      atomic.Bool

	// mu guards the files, for a Read that is still under way on another goroutine.
	mu       sync.Mutex
	previous *trackedFile
	current  *trackedFile // its file is nil if it no longer exists
	queue    []successor
	bookmark atomic.Pointer[Bookmark]
}

// Follow starts to follow path, which need not exist yet. When ctx is done, the follower
// reads what is already written, for up to two seconds, and then ends with [io.EOF].
func Follow(ctx context.Context, path string, opts FollowOptions) (*Follower, error) {
	f := &Follower{FollowOptions: opts, ctx: ctx, path: path, rotationGrace: time.Second, drainTimeout: 2 * time.Second}
	f.current = &trackedFile{bookmark: opts.From}
	if err := CheckEncoding(opts.Encoding); err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("cannot follow %s: %w", path, err)
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		f.notef("%s does not exist; waiting for it", path)
	}
	live, err := f.openLive()
	if err != nil {
		return nil, err
	}
	if opts.From.Size == 0 {
		live.close()
		return f, nil
	}
	if resumed := f.findResumed(live); resumed != nil {
		f.queue = []successor{{trackedFile: resumed}}
	} else {
		f.notef("the file that was last read as %s is no longer in or below its directory; lines appended to it since then, if any, are not read", path)
	}
	return f, nil
}

// Next waits for the next file and returns a reader from its first byte: a caller that
// resumes must skip what it has processed. The reader ends when its file is rotated or
// the follower stops, and keeps an unterminated last line: see [Reader.Unterminated].
// Call Next again only after that. It returns [io.EOF] once the follower has stopped.
func (f *Follower) Next() (*Reader, Origin, error) {
	next, err := f.advance()
	if err != nil {
		return nil, 0, err
	}
	r := &Reader{ctx: context.Background(), stop: func() {}, name: next.path, live: true}
	r.source = &followedContent{follower: f}
	r.HoldUnterminated()
	enc, wide, _ := lookup(f.Encoding) // Follow has checked it.
	if err := r.openContent(enc, wide); err != nil {
		return nil, 0, r.explain(err)
	}
	return r, next.origin, nil
}

func (f *Follower) advance() (successor, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.queue) == 0 && !f.Stopped() {
		if err := f.poll(); err != nil {
			return successor{}, err
		}
	}
	if f.Stopped() {
		return successor{}, io.EOF
	}
	next := f.queue[0]
	if next.origin != Resumed {
		f.notef("%s was rotated or replaced; reading %s from its start", f.path, next.path)
	}
	f.previous.close()
	f.previous, f.current = f.current, next.trackedFile
	f.queue = f.queue[1:]
	f.bookmark.Store(new(next.bookmark))
	return next, nil
}

// Bookmark identifies the file that Next last returned.
func (f *Follower) Bookmark() Bookmark { return *f.bookmark.Load() }

// Stopped reports whether the last reader ended because the follower stopped, not by a rotation.
func (f *Follower) Stopped() bool { return f.stopped.Load() }

// Close releases the files.
func (f *Follower) Close() {
	f.stopped.Store(true)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.previous.close()
	f.current.close()
	for _, queued := range f.queue {
		queued.close()
	}
}

// read waits for bytes of the current file. It returns [io.EOF] once that is rotated and idle.
func (f *Follower) read(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !f.checkDrainTimeout() {
		// Idleness is judged before the read, so that no write falls between the two.
		finished := len(f.queue) > 0 && f.isIdle()
		if n, err := f.readCurrent(p); n > 0 || err != nil {
			return n, err
		}
		if finished {
			break
		}
		if err := f.poll(); err != nil {
			return 0, err
		}
	}
	return 0, io.EOF
}

// readCurrent goes on in the copy of a file that was truncated, if there is one.
func (f *Follower) readCurrent(p []byte) (int, error) {
	for f.current.file != nil {
		n, bookmark, err := f.current.read(p)
		if n > 0 {
			f.current.bookmark = bookmark
			f.bookmark.Store(&bookmark)
		}
		if !errors.Is(err, errTruncated) {
			return n, err
		}
		truncated := f.current
		truncated.close()
		if f.current, _ = f.openRotated(truncated.bookmark); f.current == nil {
			f.notef("%s was truncated, and its directory has no copy; lines written just before that may be missed", f.path)
			f.current = &trackedFile{bookmark: truncated.bookmark}
		}
		f.current.offset = truncated.offset
	}
	return 0, nil
}

// isIdle reports whether the current file, which has a successor, has had its grace period.
func (f *Follower) isIdle() bool {
	if f.current.file == nil || f.current.compressed {
		return true
	}
	info, err := f.current.file.Stat()
	return err != nil || min(time.Since(info.ModTime()).Abs(), time.Since(f.queue[0].foundAt)) >= f.rotationGrace
}

// checkDrainTimeout stops the follower drainTimeout after its context is done, and reports whether it has stopped.
func (f *Follower) checkDrainTimeout() bool {
	if f.ctx.Err() != nil && f.stoppedAt.IsZero() {
		f.stoppedAt = time.Now()
	}
	if !f.stoppedAt.IsZero() && time.Since(f.stoppedAt) > f.drainTimeout && !f.stopped.Swap(true) {
		f.notef("stopped before the end of %s", f.path)
	}
	return f.Stopped()
}

// poll is called when there is nothing to read. It looks for successors, and otherwise sleeps or stops.
func (f *Follower) poll() error {
	f.noteLateWrites()
	queueLength := len(f.queue)
	if err := f.enqueueSuccessors(); err != nil || len(f.queue) > queueLength {
		return err
	}
	if queueLength == 0 && !f.stoppedAt.IsZero() {
		f.stopped.Store(true)
	} else if !f.checkDrainTimeout() {
		time.Sleep(pollInterval)
	}
	return nil
}

// noteLateWrites reports a writer that appends to a rotated file after its grace period.
func (f *Follower) noteLateWrites() {
	if f.previous == nil || f.previous.file == nil || f.previous.compressed {
		return
	}
	if info, err := f.previous.file.Stat(); err == nil && info.Size() > f.previous.offset {
		f.notef("a rotated file of %s was appended to after its successor was started; those lines are not read: make every writer reopen the path", f.path)
		f.previous.close()
		f.previous = nil
	}
}

func (f *Follower) notef(format string, args ...any) {
	if f.OnNote != nil {
		f.OnNote(fmt.Sprintf(format, args...))
	}
}

// followedContent is one file's bytes, less a hole at its start. A writer that did not
// open the file for appending leaves such a hole after a truncation.
type followedContent struct {
	follower       *Follower
	started, ended bool
	inHole         bool
}

func (c *followedContent) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && !c.ended {
		n, err = c.follower.read(p)
		if c.inHole = c.inHole || !c.started && bytes.HasPrefix(p[:n], []byte{0, 0}); c.inHole {
			n = copy(p, bytes.TrimLeft(p[:n], "\x00"))
			c.inHole = n == 0
		}
		c.started = true
	}
	if c.ended = c.ended || errors.Is(err, io.EOF); c.ended {
		return 0, io.EOF
	}
	return n, err
}

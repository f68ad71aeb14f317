package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// fileAccess selects the permissions of a new file.
type fileAccess int

const (
	// defaultAccess keeps the mode of the file that is replaced, or else applies the umask.
	defaultAccess fileAccess = iota
	// ownerAccess sets privateMode.
	ownerAccess
)

const privateMode fs.FileMode = 0o600

// pending is a file that takes its place only once it is whole.
type pending struct {
	*os.File
	path      string // its place
	temporary string // its name until then, or "" while no folder lists it
}

// create returns a pending file for path. Where the system allows, it has no name,
// so that a process that is killed leaves nothing behind.
func create(path string, access fileAccess) (*pending, error) {
	return createWith(path, access, openUnnamed)
}

// createNamed returns a pending file that another process can open.
func createNamed(path string) (*pending, error) {
	return createWith(path, defaultAccess, func(string, fs.FileMode) *os.File { return nil })
}

func createWith(path string, access fileAccess, unnamed func(dir string, mode fs.FileMode) *os.File) (_ *pending, err error) {
	path = resolve(path)
	// Renaming would replace a file that its owner has made read-only.
	if err := unix.Access(path, unix.W_OK); errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.ENAMETOOLONG) {
		return nil, &fs.PathError{Path: path, Err: err}
	}
	dir := filepath.Dir(path)
	sweep(dir)
	old, err := os.Stat(path)
	keepMode := err == nil && access == defaultAccess
	mode := fs.FileMode(0o666)
	if keepMode {
		mode = old.Mode().Perm()
	} else if access == ownerAccess {
		mode = privateMode
	}
	p := &pending{File: unnamed(dir, mode), path: path}
	if p.File == nil {
		p.temporary = hiddenName(dir)
		if p.File, err = os.OpenFile(p.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return nil, err
		}
	}
	if info, err := p.Stat(); keepMode && (err != nil || info.Mode().Perm() != mode) {
		if err := p.Chmod(mode); err != nil {
			p.discard()
			return nil, err
		}
	}
	return p, nil
}

// commit puts the file in its place.
func (p *pending) commit() error {
	if err := p.Sync(); err != nil {
		return err
	}
	if p.temporary == "" {
		if link(p.File, p.path) == nil {
			return p.Close()
		}
		// A link cannot replace a file, but a rename can.
		p.temporary = hiddenName(filepath.Dir(p.path))
		if err := link(p.File, p.temporary); err != nil {
			return &fs.PathError{Path: p.path, Err: err}
		}
	}
	if err := p.Close(); err != nil {
		return err
	}
	if err := unix.Rename(p.temporary, p.path); err != nil {
		return &fs.PathError{Path: p.path, Err: err}
	}
	p.temporary = ""
	return nil
}

// discard drops the file, unless it has taken its place.
func (p *pending) discard() {
	p.Close()
	if p.temporary != "" {
		os.Remove(p.temporary)
	}
}

// probe returns the error that creating path would give.
func probe(path string) error {
	file, err := create(path, defaultAccess)
	if err == nil {
		file.discard()
	}
	return err
}

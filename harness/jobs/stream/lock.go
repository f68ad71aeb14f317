package stream

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lockCheckpoint locks a file beside the checkpoint, since each save replaces that.
// unlock removes the file.
func lockCheckpoint(path string) (unlock func(), err error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	} else if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
		return nil, errNoCheckpoint(path)
	}
	lock, err := lockFor(path, filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".lock"))
	if err != nil {
		return nil, err
	}
	return func() {
		os.Remove(lock.Path())
		lock.Close()
	}, nil
}

// lockFor keeps other runs off path, until the lock is closed or the process ends.
func lockFor(path, lockPath string) (*flock.Flock, error) {
	lock := flock.New(lockPath, flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	// A run that was just ending may have removed the file between its opening and its locking.
	held, _ := lock.Stat()
	if named, _ := os.Stat(lockPath); !locked || !os.SameFile(held, named) {
		lock.Close()
		return nil, fmt.Errorf("another run is using %s: stop it, or name another file", path)
	}
	return lock, nil
}

package beam

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/quarry/quarry/data/objects"
)

// folder is an engine's own folder, in a file system or an object store. It is an
// [engine.Shelf]. Its files appear whole, since a retried task may overlap its
// first attempt.
type folder string

func newFolder(ctx context.Context, in string) (folder, error) {
	own := "quarry-" + strings.ToLower(rand.Text())
	if objects.At(in) != nil {
		f := folder(strings.TrimRight(in, "/") + "/" + own)
		return f, f.Put(ctx, "open", nil)
	}
	path, err := filepath.Abs(filepath.Join(in, own))
	if err != nil {
		return "", err
	}
	// It will hold a copy of the data, so other users stay out.
	if err := os.Mkdir(path, 0o700); err != nil {
		return "", err
	}
	admitGroup(path)
	return folder(path), nil
}

// admitGroup lets a group that may write in a folder's parent write in the folder too,
// whatever the umask, since the workers may run as another user.
func admitGroup(path string) {
	var parent syscall.Stat_t
	if syscall.Stat(filepath.Dir(path), &parent) == nil && parent.Mode&syscall.S_IWGRP != 0 && os.Chown(path, -1, int(parent.Gid)) == nil {
		_ = os.Chmod(path, 0o770|fs.ModeSetgid) // a worker that is kept out says so
	}
}

func (f folder) path(name string) string { return string(f) + "/" + name }

func (f folder) Put(ctx context.Context, name string, data []byte) error {
	if store := objects.At(string(f)); store != nil {
		return store.Write(ctx, f.path(name), func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		})
	}
	// Nothing here outlives the driver, so it is not worth waiting for the disk.
	pending := f.path(name + "." + rand.Text())
	if err := os.WriteFile(pending, data, 0o640); err != nil {
		return err
	}
	_ = os.Chmod(pending, 0o640) // whatever the umask; some file systems have no modes
	return os.Rename(pending, f.path(name))
}

func (f folder) Get(ctx context.Context, name string, offset int64, into []byte) error {
	r, err := f.open(ctx, name, offset, int64(len(into)))
	if err != nil {
		return err
	}
	defer r.Close()
	if _, err = io.ReadFull(r, into); err != nil {
		return fmt.Errorf("reading %s: %v", f.path(name), err) //nolint:errorlint // a caller could take io.EOF for the end of its input
	}
	return nil
}

func (f folder) read(ctx context.Context, name string) ([]byte, error) {
	r, err := f.open(ctx, name, 0, -1)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// open returns at least length bytes from offset, or all of them for -1.
func (f folder) open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	if store := objects.At(string(f)); store != nil {
		r, err := store.Read(ctx, f.path(name), offset, length)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", f.path(name), err)
		}
		return r, nil
	}
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (f folder) remove(ctx context.Context) error {
	if store, ok := objects.At(string(f)).(*cloud); ok {
		return store.removeAll(ctx, f.path(""))
	}
	return os.RemoveAll(string(f))
}

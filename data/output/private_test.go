package output

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func expectMode(t *testing.T, path string, expected fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if info.Mode().Perm() != expected {
		t.Errorf("%s has mode %o, expected %o", path, info.Mode().Perm(), expected)
	}
}

func TestPrivateFileHasMode0600(t *testing.T) {
	defer unix.Umask(unix.Umask(0))
	writers := map[string]func(string) error{
		"bytes":  func(path string) error { return WriteBytesPrivate(path, []byte("row")) },
		"stream": func(path string) error { return WritePrivate(path, func(io.Writer) error { return nil }) },
	}
	for name, write := range writers {
		path := filepath.Join(t.TempDir(), name)
		if err := write(path); err != nil {
			t.Fatal(err)
		}
		expectMode(t, path, 0o600)
		if err := os.Chmod(path, 0o666); err != nil {
			t.Fatal(err)
		}
		if err := write(path); err != nil {
			t.Fatal(err)
		}
		expectMode(t, path, 0o600)
	}
}

func TestPrivateTemporaryFileHasMode0600(t *testing.T) {
	defer unix.Umask(unix.Umask(0))
	unsupported := func(string, fs.FileMode) *os.File { return nil }
	file, err := createWith(filepath.Join(t.TempDir(), "out"), ownerAccess, unsupported)
	if err != nil {
		t.Fatal(err)
	}
	defer file.discard()
	expectMode(t, file.temporary, 0o600)
}

package beam

import (
	"io/fs"
	"os"
	"testing"
)

func TestTemporaryDirectoryAdmitsOnlyAGroupThatMayWriteInItsParent(t *testing.T) {
	for parentMode, expected := range map[fs.FileMode]fs.FileMode{0o755: 0o700, 0o775: 0o770} {
		parent := t.TempDir()
		if err := os.Chmod(parent, parentMode); err != nil {
			t.Fatal(err)
		}
		dir, err := newFolder(t.Context(), parent)
		if err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(string(dir)); err != nil || info.Mode().Perm() != expected {
			t.Errorf("parent mode %o: got %v, %v, expected mode %o", parentMode, info, err, expected)
		}
	}
}

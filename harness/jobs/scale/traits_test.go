package scale

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A task that is renamed would lose its traits without a word, and be priced wrongly.
func TestEveryTraitHasItsTask(t *testing.T) {
	unseen, module := maps.Clone(traits), os.DirFS("../../..")
	for _, root := range []string{"algos", "data", "harness/jobs"} {
		err := fs.WalkDir(module, root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.HasPrefix(path, "harness/jobs/scale/") {
				return err
			}
			source, err := fs.ReadFile(module, path)
			maps.DeleteFunc(unseen, func(task string, _ trait) bool { return bytes.Contains(source, []byte(strconv.Quote(task))) })
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(unseen) > 0 {
		t.Errorf("no task has the names %q", slices.Sorted(maps.Keys(unseen)))
	}
}

package model

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/table"
)

func setMaxFileSize(t *testing.T, size int64) {
	previous := maxFileSize
	maxFileSize = size
	t.Cleanup(func() { maxFileSize = previous })
}

// endlessReader repeats one byte.
type endlessReader byte

func (r endlessReader) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(r)}, len(p))), nil
}

func TestEndlessModelIsRefused(t *testing.T) {
	setMaxFileSize(t, 16<<20)
	for filler, expected := range map[endlessReader]error{'A': ErrTooLarge, 0: ErrDamaged, ' ': ErrDamaged, '"': ErrDamaged} {
		start := strings.NewReader(`{"format":"quarry-model","version":1,"model":"`)
		if _, err := read(io.MultiReader(start, filler), "m"); !errors.Is(err, expected) {
			t.Errorf("filler %q: got %v, expected %v", filler, err, expected)
		}
	}
	if _, err := read(io.MultiReader(bytes.NewReader(stored(t)), endlessReader('y')), "m"); !errors.Is(err, ErrDamaged) {
		t.Errorf("a model and then endless text: got %v", err)
	}
}

func TestSaveAndLoadHaveOneLimit(t *testing.T) {
	dir := t.TempDir()
	save := func(name string) error {
		return Save(filepath.Join(dir, name), "other", table.Schema{}, scale.Scaler{}, make(Floats, 700_000))
	}
	if err := errors.Join(save("m"), save("m.gz")); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(filepath.Join(dir, "m"))
	if err != nil {
		t.Fatal(err)
	}
	for limit, expected := range map[int64]error{info.Size(): nil, info.Size() - 1: ErrTooLarge} {
		setMaxFileSize(t, limit)
		for _, name := range []string{"m", "m.gz"} {
			_, loadErr := Load(t.Context(), filepath.Join(dir, name))
			if saveErr := save(name); !errors.Is(loadErr, expected) || !errors.Is(saveErr, expected) {
				t.Errorf("%s, limit %d: Load gave %v and Save %v, expected %v", name, limit, loadErr, saveErr, expected)
			}
		}
	}
}

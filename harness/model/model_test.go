package model

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/table"
)

func stored(t testing.TB) []byte {
	content, err := os.ReadFile("testdata/kmeans.v1.model")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.TrimSpace(content)
}

func TestSavedModelComesBack(t *testing.T) {
	want, path := append(make(Floats, 1000), math.Pi, -1e-310), filepath.Join(t.TempDir(), "m.zst")
	if err := Save(path, "other", table.Schema{Columns: []string{"<体重>"}}, scale.Scaler{}, want); err != nil {
		t.Fatal(err)
	}
	m, err := Load(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	var got Floats
	if err := m.Decode(&got); err != nil || !slices.Equal(got, want) || m.Schema.Columns[0] != "<体重>" {
		t.Errorf("got %v and %q, %v", got, m.Schema.Columns, err)
	}
	if _, err := m.Predict(t.Context(), Request{}); err == nil || !strings.Contains(err.Error(), `kind "other"`) {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	content := stored(t)
	var indented bytes.Buffer
	if err := json.Indent(&indented, content, "", " "); err != nil {
		t.Fatal(err)
	}
	if _, err := read(&indented, "m"); err != nil {
		t.Error(err)
	}
	want, _ := read(bytes.NewReader(content), "m")
	for i := range content {
		if _, err := read(bytes.NewReader(content[:i]), "m"); err == nil {
			t.Errorf("the first %d bytes were accepted", i)
		}
		changed := slices.Clone(content)
		changed[i] ^= 1
		if got, err := read(bytes.NewReader(changed), "m"); err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%s was accepted", changed)
		}
	}
}

func TestNewerVersionIsRefused(t *testing.T) {
	_, err := read(strings.NewReader(`{"format":"quarry-model","version":2,"crc32":"changed"}`), "m")
	if err == nil || !strings.Contains(err.Error(), "use a newer Quarry") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(stored(f))
	f.Fuzz(func(t *testing.T, content []byte) {
		if m, err := read(bytes.NewReader(content), "m"); (m == nil) == (err == nil) {
			t.Errorf("got %v and %v", m, err)
		}
	})
}

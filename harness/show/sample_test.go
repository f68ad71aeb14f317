package show_test

import (
	"os"
	"strings"
	"testing"

	"github.com/quarry/quarry/harness/show"
)

func TestSampleLabelsAStandIn(t *testing.T) {
	for _, name := range []string{"QUARRY_DATA", "XDG_CACHE_HOME", "HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("QUARRY_OFFLINE", "1")
	cell, err := os.CreateTemp(t.TempDir(), "cell")
	if err != nil {
		t.Fatal(err)
	}
	defer cell.Close()
	stdout := os.Stdout
	os.Stdout = cell
	path := show.Sample("Yeast")
	os.Stdout = stdout

	shown, _ := os.ReadFile(cell.Name())
	file, _ := os.ReadFile(path)
	if lines := strings.Count(string(file), "\n"); lines != 1485 || string(shown) != "Stand-in data, not the real yeast\n" {
		t.Errorf("%d lines, and the cell shows %q", lines, shown)
	}
}

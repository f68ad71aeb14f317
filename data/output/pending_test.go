package output

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAWriteRemovesWhatAKilledRunLeft(t *testing.T) {
	ended := exec.CommandContext(t.Context(), "true")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	abandoned := filepath.Join(dir, "."+temporaryName(ended.Process.Pid))
	stays := map[string]bool{
		abandoned:           false,
		abandoned + ".mine": true,
		hiddenName(dir):     true,
		strings.Replace(abandoned, machine(), strings.Repeat("0", 16), 1): true,
	}
	for path := range stays {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := WriteBytes(filepath.Join(dir, "out"), nil); err != nil {
		t.Fatal(err)
	}
	for path, want := range stays {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: got %v, but it should stay: %v", path, err, want)
		}
	}
}

func TestNoFolderListsAPendingFile(t *testing.T) {
	dir := t.TempDir()
	probe := openUnnamed(dir, privateMode)
	if probe == nil {
		t.Skip("this file system has no unnamed files")
	}
	probe.Close()
	file, err := create(filepath.Join(dir, "out"), defaultAccess)
	if err != nil {
		t.Fatal(err)
	}
	defer file.discard()
	if listed, _ := os.ReadDir(dir); len(listed) > 0 {
		t.Errorf("kill -9 would leave %v", listed)
	}
}

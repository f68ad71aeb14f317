//go:build linux

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestTheReadmesCommandsRun gives each command the files that it names as inputs.
func TestTheReadmesCommandsRun(t *testing.T) {
	readme, err := os.ReadFile("../../../README.md")
	mustDo(t, err)
	samples := map[string]string{".csv": goodTable, ".log": goodLog, ".gz": gzipped(goodLog)}
	ran := 0
	for _, block := range shellBlock.FindAllStringSubmatch(string(readme), -1) {
		for _, call := range quarryCall.FindAllStringSubmatch(block[1], -1) {
			args, files := strings.Fields(call[1]), map[string]string{}
			if cmd := (reader{args: call[1]}).command(); cmd.GroupID != "files" {
				continue // A replay takes minutes, and has its own tests.
			}
			outputFlags := reader{args: call[1]}.outputs()
			for i, arg := range args {
				isOutput := i > 0 && outputFlags[args[i-1]] != ""
				if sample, ok := samples[filepath.Ext(arg)]; ok && !isOutput {
					files[arg] = sample
				}
			}
			if o := newFolder(t, files).run(t, "quarry "+call[1]); o.status != 0 || o.stdout == "" {
				t.Error(o)
			}
			ran++
		}
	}
	if ran == 0 {
		t.Error("found no commands")
	}
}

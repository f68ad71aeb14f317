//go:build linux

package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestOutputFlagWithForgottenValueKeepsTheInput(t *testing.T) {
	forEachReader(t, func(t *testing.T, r reader) {
		name, content := r.file()
		firstHalf := strings.Join(strings.SplitAfter(content, "\n")[:strings.Count(content, "\n")/2], "")
		for flag := range r.outputs() {
			f := newFolder(t, map[string]string{"z-" + name: firstHalf, "a-" + name: content})
			result := f.run(t, r.line(flag+" a-"+name+" z-"+name))
			if after, _ := os.ReadFile(f.path("a-" + name)); result.status == 0 || string(after) != content {
				t.Errorf("%s replaced its value: %v", flag, result)
			}
		}
	})
}

func TestRerunReplacesItsOwnOutputs(t *testing.T) {
	forEachReader(t, func(t *testing.T, r reader) {
		name, content := r.file()
		for flag := range r.outputs() {
			line := r.line(name, flag, "a.svg")
			// The copy has no extended attribute.
			script := fmt.Sprintf("%[1]s && %[1]s && cat a.svg >copy && mv copy a.svg && %[1]s", line)
			if result := newFolder(t, map[string]string{name: content}).run(t, script); result.status != 0 {
				t.Error(result)
			}
		}
	})
}

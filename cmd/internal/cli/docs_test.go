package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	// runBlock is a shell block under the line "<!-- run -->", and the text block
	// right after it, if any.
	runBlock   = regexp.MustCompile("(?s)<!-- run -->\n```sh\n(.*?)```\n(?:\n```text\n(.*?)```\n)?")
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	quarryCall = regexp.MustCompile(`(?m)(?:^|\| )(?:bin/)?quarry ([^|#>\n]*)`)
)

// TestDocs runs each page's marked blocks in order, in one empty folder, and
// compares what they print with the page. In all other shell blocks, it checks
// that quarry has the commands and flags that they show.
func TestDocs(t *testing.T) {
	pages, err := filepath.Glob("../../../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("found no pages", err)
	}
	deeper, _ := filepath.Glob("../../../docs/*/*.md")
	for _, page := range slices.Concat(pages, deeper, []string{"../../../README.md"}) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			for _, block := range runBlock.FindAllStringSubmatch(string(text), -1) {
				runShell(t, dir, block[1], block[2])
			}
			for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
				for _, call := range quarryCall.FindAllStringSubmatch(block[1], -1) {
					checkCall(t, strings.Fields(call[1]))
				}
			}
		})
	}
}

func runShell(t *testing.T, dir, script, want string) {
	var messages strings.Builder
	shell := exec.CommandContext(t.Context(), "sh", "-ec", script) // TestMain has put quarry on the PATH.
	shell.Dir, shell.Stderr = dir, &messages
	shell.Env = append(os.Environ(), "QUARRY_OFFLINE=1", "XDG_CACHE_HOME="+dir)
	if got, err := shell.Output(); err != nil || want != "" && string(got) != want {
		t.Errorf("%s\ngave %v:\n%s%s", script, err, got, &messages)
	}
}

func checkCall(t *testing.T, args []string) {
	root := newRoot(newConsole(os.Stdout, os.Stderr))
	root.InitDefaultVersionFlag()
	cmd, flags, err := root.Find(args)
	if err == nil {
		cmd.InitDefaultHelpFlag()
		err = cmd.ParseFlags(flags)
	}
	if err != nil {
		t.Errorf("quarry %s: %v", strings.Join(args, " "), err)
	}
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	visit(newRoot(newConsole(os.Stdout, os.Stderr)), func(cmd *cobra.Command) {
		if cmd.HasParent() && cmd.Parent().Name() == "completion" {
			return // Cobra's own text shows how to load each script.
		}
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, call := range quarryCall.FindAllStringSubmatch(strings.NewReplacer("  ", "", "&& ", "\n").Replace(cmd.Example), -1) {
			checkCall(t, strings.Fields(call[1]))
		}
	})
}

package dedup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	algorithm "github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/harness/jobs/dedup"
)

var placeholder = regexp.MustCompile(`\{[^{}"]+\}`)

// expandPattern returns line number n of a pattern in testdata/content.txt.
func expandPattern(pattern string, n int) string {
	return placeholder.ReplaceAllStringFunc(pattern, func(name string) string {
		switch name {
		case "{n}":
			return fmt.Sprint(n)
		case "{t}":
			return fmt.Sprintf("2024-03-01 10:%02d:00", n)
		case "{x}":
			return fmt.Sprintf("%d.25", n)
		}
		choices := strings.Split(name[1:len(name)-1], "|")
		return choices[n%len(choices)]
	})
}

func TestModeIsDetectedFromContent(t *testing.T) {
	patterns, err := os.ReadFile("testdata/content.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(strings.TrimSpace(string(patterns)), "\n") {
		mode, pattern, _ := strings.Cut(line, " ")
		if mode == "#" {
			continue
		}
		for _, lineCount := range []int{2, 50} {
			var text, distinct strings.Builder
			for n := range lineCount {
				line := expandPattern(pattern, n+1) + "\n"
				if text.WriteString(line); !strings.Contains("\n"+distinct.String(), "\n"+line) {
					distinct.WriteString(line)
				}
			}
			kept, _, summary := run(t, t.TempDir(), dedup.Config{}, strings.Repeat(text.String(), 2))
			if !strings.Contains(summary, "read as "+mode) || mode == "records" && kept != distinct.String() {
				t.Errorf("%d lines of %s, twice: got %s, expected %s", lineCount, pattern, summary, mode)
			}
		}
	}
}

func TestModeOverridesContent(t *testing.T) {
	const names = "John Smith 1\nJon Smith 1\nJohn Smith 2\n"
	for mode, expected := range map[algorithm.Mode]string{
		"":                names,
		algorithm.Records: "John Smith 1\nJohn Smith 2\n",
		algorithm.Logs:    "John Smith 1\nJon Smith 1\n",
	} {
		if kept, _, _ := run(t, t.TempDir(), dedup.Config{Config: algorithm.Config{Mode: mode}}, names); kept != expected {
			t.Errorf("Mode = %q: kept %q, expected %q", mode, kept, expected)
		}
	}
}

func TestListBesideLogLosesNothing(t *testing.T) {
	const log, list = "10:00:01 INFO job 1 done\n", "Room 1\nRoom 2\nRoom 3\n"
	if kept, _, _ := run(t, t.TempDir(), dedup.Config{}, log, list); kept != log+list {
		t.Errorf("kept %q", kept)
	}
}

func TestExactMatchingKeepsEventsWhole(t *testing.T) {
	const (
		firstTrace  = "Import\njava.io.IOException: a\n\tat a.B.c(B.java:1)\n\tat a.Main.main(Main.java:9)\n"
		secondTrace = "Import\njava.io.IOException: a\n\tat a.B.d(B.java:2)\n\tat a.Main.main(Main.java:9)\n"
	)
	for _, pattern := range []string{"Room {n}", "{n},{x},blue"} {
		var list string
		for n := range 100 {
			list += expandPattern(pattern, n) + "\n"
		}
		kept, _, summary := run(t, t.TempDir(), dedup.Config{}, list+firstTrace+list+secondTrace+firstTrace)
		if !strings.Contains(summary, "read as records") || kept != list+firstTrace+secondTrace {
			t.Errorf("%s: got %s, and kept %q", pattern, summary, kept)
		}
	}
}

func TestExactMatchingDoesNotJoinListEntries(t *testing.T) {
	for text, expected := range map[string]string{
		"Ann\nKeyError\nAnn\nValueError\n":       "Ann\nKeyError\nValueError\n",
		"Ann\n Bo\nCy\nAnn\nDee\n":               "Ann\n Bo\nCy\nDee\n",
		"1000\n   7\n  25\n1000\n   8\n   7\n":   "1000\n   7\n  25\n   8\n",
		"212555010011\nAnn\n212555010012\nAnn\n": "212555010011\nAnn\n212555010012\n",
	} {
		if kept, _, _ := run(t, t.TempDir(), dedup.Config{}, text); kept != expected {
			t.Errorf("%q: kept %q, expected %q", text, kept, expected)
		}
	}
}

func TestLogFileNameDecidesUnlessContentIsData(t *testing.T) {
	for pattern, expected := range map[string]algorithm.Mode{
		"Sauvegarde {n} réussie":      algorithm.Logs,
		"{t} eni-{n} ACCEPT OK":       algorithm.Logs,
		"{t},pump,{n}":                algorithm.Records,
		"{t} kitchen {x}":             algorithm.Records,
		`{"id":{n},"name":"Ann Lee"}`: algorithm.Records,
	} {
		var text strings.Builder
		for n := range 20 {
			text.WriteString(expandPattern(pattern, n) + "\n")
		}
		path := filepath.Join(t.TempDir(), "input.log")
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		result, err := dedup.Run(t.Context(), []string{path}, dedup.Config{})
		if err != nil {
			t.Fatal(err)
		}
		if result.Mode != expected {
			t.Errorf("%s: Mode = %s, expected %s", pattern, result.Mode, expected)
		}
	}
}

func TestModeOfRealFiles(t *testing.T) {
	dir := os.Getenv("QUARRY_DATA")
	logs, _ := filepath.Glob(filepath.Join(dir, "loghub/*/*.log"))
	if dir == "" || len(logs) == 0 {
		t.Skip("the Loghub samples are not in QUARRY_DATA")
	}
	expected := map[string]string{filepath.Join(dir, "yeast.data"): "read as records: 1,462 kept"}
	for _, path := range logs {
		expected[path] = "read as logs"
	}
	for path, text := range expected {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, _, summary := run(t, t.TempDir(), dedup.Config{}, string(content)); !strings.Contains(summary, text) {
			t.Errorf("%s: got %s, expected %s", path, summary, text)
		}
	}
}

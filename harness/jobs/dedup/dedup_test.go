package dedup_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	algorithm "github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/data/dupgen"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/harness/jobs/dedup"
)

func Example() {
	result, err := dedup.Run(context.Background(), []string{"testdata/app.log"}, dedup.Config{Top: 1})
	if err == nil {
		err = result.WriteKept(context.Background(), os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result)
	// Output:
	// 10:00:01 request 17 ended with status 200
	// 10:00:02 cache cleared
	// 10:00:03 request 18 ended with status 500
	// 4 lines read as logs: 3 kept, 1 dropped.
	//
	// Severe and rare:
	//   1  error    10:00:03 request 18 ended with status 500
	//
	// Largest groups:
	//   3  <*> request <*> ended with status <*>
	//        after status: 200 (2), 500 (1)
}

func TestAFileOfSeveralPartitions(t *testing.T) {
	const filler = 90_000
	path := filepath.Join(t.TempDir(), "big.log")
	first := "2024-01-01 10:00:00 the same event with the number 1 in it\r\n"
	text := strings.Repeat(first, filler) + "10:00:01 a rare event\n\xff"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := dedup.Run(t.Context(), []string{path}, dedup.Config{Top: 1})
	if err != nil {
		t.Fatal(err)
	}
	var kept bytes.Buffer
	if err := result.WriteKept(t.Context(), &kept); err != nil || kept.String() != first+"10:00:01 a rare event\n\xff" {
		t.Errorf("kept %q, %v", kept.String(), err)
	}
	if len(result.Notes) != 1 || !strings.Contains(result.Notes[0], fmt.Sprint("line ", filler+2, " ")) {
		t.Errorf("the notes are %q", result.Notes)
	}

	if err := os.WriteFile(path, []byte(text+strings.Repeat("x", input.MaxLine)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := dedup.Run(t.Context(), []string{path}, dedup.Config{}); err == nil || !strings.Contains(err.Error(), fmt.Sprint(":", filler+2, ":")) {
		t.Errorf("an overlong line gave %v", err)
	}
}

// run de-duplicates files with these contents, and returns all that it saves and prints.
func run(t *testing.T, dir string, cfg dedup.Config, contents ...string) (kept, audit, summary string) {
	t.Helper()
	var paths []string
	for i, content := range contents {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i)))
		if err := os.WriteFile(paths[i], []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	result, err := dedup.Run(t.Context(), paths, cfg)
	if err != nil {
		t.Fatal(err)
	}
	saved := func(save func(context.Context, string) error) string {
		path := filepath.Join(dir, "out")
		if err := save(t.Context(), path); err != nil {
			t.Fatal(err)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	return saved(result.SaveKept), saved(result.SaveLabels), fmt.Sprint(result, result.Notes)
}

func TestEveryFormIsPrintedAsStored(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			stored, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text)
			return stored
		}
	}
	little, big := utf16(unicode.LittleEndian), utf16(unicode.BigEndian)
	for name, form := range map[string]struct {
		store               func(string) string
		mark, end, encoding string
	}{
		"returns":          {strings.Clone, "", "\r", ""},
		"UTF-16LE":         {little, "\ufeff", "\r\n", ""},
		"UTF-16BE":         {big, "\ufeff", "\n", ""},
		"UTF-16BE, named":  {big, "", "\n", "utf-16be"},
		"UTF-16LE returns": {little, "\ufeff", "\r", ""},
	} {
		stored := func(text string) string { return form.store(form.mark + strings.ReplaceAll(text, "\n", form.end)) }
		cfg := dedup.Config{}
		cfg.Table.Encoding = form.encoding
		for text, want := range map[string]string{ // the bytes of 上 and ਊ include a newline's
			"job 1 done\n上ਊ\njob 2 done\nlast":        "job 1 done\n上ਊ\nlast\nmore\n",
			"a,b\n\"x\ny\",1\n上,2\n\"x\ny\",1\nz,3\n": "a,b\n\"x\ny\",1\n上,2\nz,3\nmore,4\n",
		} {
			second := map[byte]string{'j': "last\nmore\n", 'a': "a,b\nz,3\nmore,4\n"}[text[0]]
			// A last line with no end gets the plainest one when another file follows.
			want = strings.Replace(stored(want), form.store("last\r\n"), form.store("last\n"), 1)
			if kept, _, _ := run(t, t.TempDir(), cfg, stored(text), stored(second)); kept != want {
				t.Errorf("%s: kept %q, want %q", name, kept, want)
			}
		}
	}
	broken := little("\ufeffa\n") + "\x00\xd8" + little("\nb\n") + "\x41"
	if kept, _, _ := run(t, t.TempDir(), dedup.Config{}, broken); kept != broken {
		t.Errorf("kept %q of %q", kept, broken)
	}
	if kept, _, summary := run(t, t.TempDir(), dedup.Config{}, little("\ufeffa\n"), "b\n"); kept != "a\nb\n" || !strings.Contains(summary, "as UTF-8") {
		t.Errorf("files of two forms gave %q and %s", kept, summary)
	}
}

func TestAClusterGivesTheSameFilesAndTheDriverSeesNoLines(t *testing.T) {
	for _, mode := range []algorithm.Mode{algorithm.Logs, algorithm.Records} {
		var traffic [2]enginetest.Traffic
		// A range of a log needs some hundreds of lines in which to find the start of an event.
		fewLines := map[algorithm.Mode]int{algorithm.Logs: 1200, algorithm.Records: 150}[mode]
		for i, n := range []int{fewLines, 10 * fewLines} {
			header := strings.Join(dupgen.Columns, ",") + "\n"
			text := header + strings.Join(dupgen.Generate(n, 1).Lines, "\n") + "\n\n,,\"two\nlines\",\xff,"
			cfg, dir := dedup.Config{Config: algorithm.Config{Mode: mode}, Top: 3}, t.TempDir()
			kept, audit, summary := run(t, dir, cfg, text, text)
			cfg.Options, cfg.Table.RangeBytes = engine.Options{Engine: enginetest.Remote{Traffic: &traffic[i]}}, int64(len(text)/3)
			if k, a, s := run(t, dir, cfg, text, text); k != kept || a != audit || s != summary {
				t.Errorf("%d lines as %s: the kept lines agree: %t, the audits: %t, and the summaries are\n%s\n%s", n, mode, k == kept, a == audit, s, summary)
			}
		}
		if small, large := traffic[0], traffic[1]; large.Submissions > 12 || large.Sent+large.Received > (small.Sent+small.Received)*5/4 {
			t.Errorf("as %s, ten times the lines take the driver's traffic from %+v to %+v", mode, small, large)
		}
	}
}

package overwrite

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/quarry/quarry/data/output"
)

func Example() {
	dir, _ := os.MkdirTemp("", "logs")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "access.log")
	_ = os.WriteFile(path, []byte(`192.0.2.1 - - [03/Feb/2025:10:00:00 +0000] "GET / HTTP/1.1" 200 5`), 0o600)

	command := Command{Args: []string{"logs", "--rejects", path, path + ".1"}, Inputs: []string{path + ".1"}}
	err := command.Check(context.Background(), Output{Flag: "--rejects", Path: path})
	fmt.Println(strings.ReplaceAll(err.Error(), path, "access.log"))
	// Output: --rejects would replace access.log, which looks like an input and is not an earlier output: give --rejects a file name of its own, or delete access.log first
}

type files = map[string]string

func writeFiles(t *testing.T, contents files) {
	for path, content := range contents {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		err := output.Write(path, func(w io.Writer) error {
			_, err := io.WriteString(w, content)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// checkLine checks a command line of inputs and one flag.
func checkLine(t *testing.T, line string) error {
	command := Command{Args: strings.Fields(line)}
	var o Output
	for _, arg := range command.Args {
		switch {
		case strings.HasPrefix(arg, "--"):
			o.Flag, o.Path, _ = strings.Cut(arg, "=")
		case o.Flag != "" && o.Path == "":
			o.Path = arg
		default:
			command.Inputs = append(command.Inputs, arg)
		}
	}
	o.Filtered = o.Flag == "--output"
	return command.Check(t.Context(), o)
}

func TestCheck(t *testing.T) {
	const (
		table  = "x,y\n1,2\n3,4\n"
		rawLog = "10:01 started job 1\n10:02 started job 2\n10:03 disk full\n"
		events = "10:01 started job 1\n10:03 disk full\n"
		names  = "Ann\nBob\n"
		others = "Cy\nDee\n"
	)
	for _, test := range []struct {
		line    string
		files   files
		refused bool
	}{
		{"--labels a.csv b.csv", files{"a.csv": table, "b.csv": table}, true},
		{"b.csv --save z.csv", files{"z.csv": "label,x\na,1\n", "b.csv": table}, true},
		{"b.csv --labels=a.csv.gz", files{"a.csv.gz": table, "b.csv": table}, true},
		{"- --labels a.csv", files{"a.csv": "x\r1\r2\r"}, true},
		{"--labels a.txt b.txt", files{"a.txt": names, "b.txt": others}, true},
		{"--rejects a.xz b.gz", files{"a.xz": "\xfd7zXZ\x00", "b.gz": rawLog, ".hidden": ""}, true},
		{"--labels a.csv b.csv", files{"a.csv": "label\n0\n1\n", "b.csv": table}, false},
		{"--labels a.csv b.csv", files{"a.csv": "\"label\"\r\n0\r\n1\r\n", "b.csv": table}, false},
		{"--labels a.csv b.csv", files{"a.csv": "", "b.csv": table}, false},
		{"--plot a.png b.csv", files{"a.png": "\x89PNG\r\n\x1a\n1 2 3", "b.csv": table}, false},
		{"b.csv --labels a.csv", files{"a.csv": "placeholder\n", "b.csv": table}, false},

		{"--output a.log b.log c.log", files{"a.log": events, "b.log": names, "c.log": others}, true},
		{"--output a.log b.log", files{"a.log": rawLog, "b.log": rawLog}, true},
		{"--output a.txt b.txt", files{"a.txt": names + others, "b.txt": names, "c.txt": ""}, true},
		{"--output z.log b.log", files{"z.log": rawLog, "b.log": names}, true},
		{"--output app.log app.log.1.gz", files{"app.log": names, "app.log.1.gz": others}, true},
		{"--output apple.txt Berry.csv", files{"apple.txt": names, "Berry.csv": others}, true},
		{"--output [a]/x.log.zst b/x.log.zst", files{"[a]/x.log.zst": names, "b/x.log.zst": others}, true},
		{"--output clean.log raw.log.gz", files{"clean.log": events, "raw.log.gz": rawLog}, false},
		{"--output a.txt b.txt c.txt", files{"a.txt": names + others, "b.txt": names, "c.txt": others}, false},
		{"--output a.txt b.txt", files{"a.txt": names, "b.txt": names}, false},
		{"--output clean.log app.log", files{"clean.log": events, "app.log": names}, false},
		{"raw.log --output clean.log", files{"clean.log": events, "raw.log": names}, false},
		{"--output=a.log b.log", files{"a.log": rawLog, "b.log": names}, false},
		{"--output a.log -", files{"a.log": events}, false},
	} {
		t.Run(test.line, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeFiles(t, test.files)
			if err := checkLine(t, test.line); (err != nil) != test.refused {
				t.Errorf("got %v, expected refused = %v", err, test.refused)
			}
		})
	}
}

func TestFileInsideALaterInputIsNoEarlierOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFiles(t, files{"feb.csv": "name\nCy\nDee\n", "merged.csv": "name\nAnn\nBob\nCy\nDee\n"})
	for offset, refused := range map[time.Duration]bool{-time.Hour: true, time.Hour: false} {
		if err := os.Chtimes("feb.csv", time.Time{}, time.Now().Add(offset)); err != nil {
			t.Fatal(err)
		}
		if err := checkLine(t, "--output feb.csv merged.csv"); (err != nil) != refused {
			t.Errorf("offset %v: got %v, expected refused = %v", offset, err, refused)
		}
	}
}

func TestMarkIdentifiesAnOutputUntilItIsModified(t *testing.T) {
	const line = "--output clean.log raw.log"
	t.Chdir(t.TempDir())
	writeFiles(t, files{"clean.log": "yesterday\n", "raw.log": "today\n"})
	if Mark("clean.log"); !isMarked("clean.log") {
		t.Skip("this file system has no extended attributes")
	}
	if err := checkLine(t, line); err != nil {
		t.Error(err)
	}
	if err := os.WriteFile("clean.log", []byte("yesterday, annotated\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if checkLine(t, line) == nil {
		t.Error("a modified file is replaced")
	}
	Mark("clean.log")
	if Mark("raw.log"); checkLine(t, line) == nil {
		t.Error("the first of a list of outputs is replaced")
	}
}

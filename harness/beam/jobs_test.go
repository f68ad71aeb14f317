package beam

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/data/accesslog/loggen"
	"github.com/quarry/quarry/data/dupgen"
	"github.com/quarry/quarry/data/output"
)

func writeFile(t testing.TB, path string, write func(io.Writer) error) {
	t.Helper()
	if err := output.Write(path, write); err != nil {
		t.Fatal(err)
	}
}

// points writes rows of eight numbers from four clusters, and each one's cluster.
func points(rows int, seed uint64) func(io.Writer) error {
	return func(w io.Writer) error {
		random := rand.New(rand.NewPCG(seed, 2))
		fmt.Fprintln(w, "a,b,c,d,e,f,g,h,kind")
		for range rows {
			kind := random.IntN(4)
			for j := range 8 {
				fmt.Fprintf(w, "%.4f,", float64(kind*(j+1)%5)+random.NormFloat64())
			}
			fmt.Fprintf(w, "k%d\n", kind)
		}
		return nil
	}
}

func accessLog(lines int) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := loggen.Write(w, loggen.Config{Lines: lines, Seed: 3, Combined: true})
		return err
	}
}

func systemLog(lines int) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(dupgen.Generate(lines, 1).Lines, "\n")+"\n")
		return err
	}
}

// writeInputs fills a folder, which may be in an object store, for the commands below.
func writeInputs(t *testing.T, dir string) {
	writeFile(t, dir+"/points.csv", points(15_000, 1))
	writeFile(t, dir+"/test.csv.gz", points(5000, 2))
	writeFile(t, dir+"/access.log", accessLog(5000))
	writeFile(t, dir+"/system.log", systemLog(3000))
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if err := errors.Join(accessLog(20_000)(w), w.Close()); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"bad.csv": "a,b\n1,2\n3,4\n5\n", "empty": "", "binary": "\x7fELF\x02\x01\x01\x00", "cut": packed.String()[:packed.Len()-99],
	} {
		if err := output.WriteBytes(dir+"/"+name, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
}

// Each writes the file "out", or fails if its name starts with "bad".
var commands = map[string]string{
	"logs":   "logs access.log --json --plot out.svg",
	"kmeans": "kmeans points.csv --max-k 5 --json --labels out",
	"knn":    "knn --train points.csv --test test.csv.gz --method hash --json --labels out",
	"folds":  "knn --train test.csv.gz --folds 3 --labels - --save out",
	"dedup":  "dedup system.log --json --output out",

	"bad row":     "kmeans bad.csv",
	"bad, empty":  "knn --train empty --labels out",
	"bad, binary": "dedup binary --output out",
	"bad, cut":    "logs cut --plot out.svg",
	"bad output":  "dedup system.log --output system.log",
}

// checkCommands compares what quarry-beam prints and writes with what quarry does.
// The paths are relative, and the runner's own working folder is another.
func checkCommands(t *testing.T, r runner, names ...string) {
	dir, shared := t.TempDir(), t.TempDir()
	writeInputs(t, dir)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			args := strings.Fields(commands[name])
			run := func(program string, flags ...string) string {
				text := outcome(t, command(t, dir, program, slices.Concat(args, flags)...))
				written, _ := filepath.Glob(filepath.Join(dir, "*out*"))
				for _, path := range written {
					content, _ := os.ReadFile(path)
					text += path + "\n" + string(content)
					os.Remove(path)
				}
				if bad := strings.HasPrefix(name, "bad"); bad == strings.HasPrefix(text, "status 0") || bad != (len(written) == 0) {
					t.Fatalf("%s wrote %v, with %.3000s", program, written, text)
				}
				return text
			}
			if want, got := run("quarry"), run("quarry-beam", r.flags(shared)...); got != want {
				t.Errorf("on Beam: %.1500s\nlocally: %.1500s", got, want)
			}
			if left, _ := os.ReadDir(shared); len(left) > 0 {
				t.Errorf("left %v behind", left)
			}
		})
	}
}

func TestPrism(t *testing.T) {
	r := startPrism(t)
	checkCommands(t, r, "logs", "kmeans", "knn", "folds", "dedup", "bad row", "bad, empty", "bad, binary", "bad, cut", "bad output")
	t.Run("shuffles", func(t *testing.T) { checkShuffles(t, r) })
	t.Run("failure", func(t *testing.T) { checkFailure(t, r) })
	t.Run("cancel", func(t *testing.T) { checkCancel(t, r) })
	t.Run("interrupt", func(t *testing.T) { checkInterrupt(t, r) })
}

func TestSpark(t *testing.T) {
	r := startSpark(t)
	checkCommands(t, r, "logs", "knn", "dedup")
	t.Run("retried kmeans", func(t *testing.T) { checkRetries(t, r) })
	t.Run("failure", func(t *testing.T) { checkFailure(t, r) })
	t.Run("cancel", func(t *testing.T) { checkCancel(t, r) })
}

func TestFlink(t *testing.T) {
	r := startFlink(t)
	checkCommands(t, r, "logs", "knn")
	t.Run("failure", func(t *testing.T) { checkFailure(t, r) })
}

func TestMisuse(t *testing.T) {
	for args, want := range map[string]string{
		"kmeans a.csv":                                       "--beam HOST:PORT",
		"kmeans a.csv --beam 127.0.0.1:1":                    "--beam-dir",
		"kmeans a.csv --beam 127.0.0.1:1 --beam-dir ftp://x": "--beam-dir",
		"kmeans a.csv --beam me:hunter2@127.0.0.1:1":         "must hold no user",
		"knn --train - --beam 127.0.0.1:1 --beam-dir .":      "cannot read standard input",
		"logs a --rejects b --beam 127.0.0.1:1 --beam-dir .": "use quarry logs",
	} {
		got := outcome(t, command(t, t.TempDir(), "quarry-beam", strings.Fields(args)...))
		if !strings.HasPrefix(got, "status 2") || !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: %s", args, got)
		}
	}
}

package output_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/quarry/quarry/data/output"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWriteIsAllOrNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old"), 0o600))
	must(t, os.Symlink("file", "link"))
	failure := errors.New("failed")
	err := output.Write("link", func(w io.Writer) error {
		fmt.Fprintf(w, "%0100000d", 0)
		return failure
	})
	content, _ := os.ReadFile("file")
	if left, _ := os.ReadDir("."); !errors.Is(err, failure) || string(content) != "old" || len(left) != 2 {
		t.Errorf("after %v: the file holds %.10q, and the folder %v", err, content, left)
	}

	must(t, output.WriteBytes("link", []byte("new")))
	content, _ = os.ReadFile("file")
	info, err := os.Stat("file")
	must(t, err)
	if target, _ := os.Readlink("link"); string(content) != "new" || target != "file" || info.Mode().Perm() != 0o600 {
		t.Errorf("got %q with mode %v, and a link to %q", content, info.Mode(), target)
	}
}

func TestWriteAllChangesEveryFileOrNone(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.WriteFile("a", []byte("old"), 0o600), os.Mkdir("folder", 0o700), unix.Mkfifo("pipe", 0o600)))
	for _, bad := range []string{"folder", "pipe", "pipe/below"} {
		err := output.WriteAll(map[string][]byte{"a": []byte("new"), "b": nil, bad: nil})
		content, _ := os.ReadFile("a")
		if left, _ := os.ReadDir("."); err == nil || string(content) != "old" || len(left) != 3 {
			t.Errorf("%s gave %v, and left %q among %v", bad, err, content, left)
		}
	}
	must(t, output.WriteAll(map[string][]byte{"a": []byte("new"), "deep/b": []byte("new")}))
	for _, path := range []string{"a", "deep/b"} {
		if content, err := os.ReadFile(path); string(content) != "new" {
			t.Errorf("%s holds %q, %v", path, content, err)
		}
	}
}

func TestCheckKnowsAFileByAnyName(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("in", nil, 0o600))
	must(t, errors.Join(os.Symlink("in", "soft"), os.Link("in", "hard"), os.Symlink("new", "dangling")))
	for _, outputs := range [][]string{{"./in"}, {"soft"}, {"hard"}, {"new", "dangling"}} {
		if err := output.Check([]string{"in"}, outputs...); !errors.Is(err, output.ErrClash) {
			t.Errorf("%q: got %v", outputs, err)
		}
	}
	must(t, output.Check([]string{"in"}, "", "new", os.DevNull, os.DevNull))
}

func TestWhatCannotBeWrittenIsKnownEarly(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("read-only", nil, 0o400))
	paths := []string{".", "new/", "no/such", "read-only/below", strings.Repeat("x", 300)}
	if os.Getuid() != 0 {
		paths = append(paths, "read-only")
	}
	for _, path := range paths {
		if err := output.Check(nil, path); err == nil || !strings.Contains(err.Error(), "cannot write "+path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	must(t, output.CheckFolder("new/and/deep"))
	if left, _ := os.ReadDir("."); output.CheckFolder("read-only/below") == nil || len(left) != 1 {
		t.Errorf("a folder below a file is accepted, or the checks left %v", left)
	}
}

func ExampleCSV() {
	w := output.NewCSV(os.Stdout)
	w.Write("-1", "+2.5e3", "=1+1", " @x", "-1+1", "-inf", "a,b")
	if err := w.Flush(); err != nil {
		log.Fatal(err)
	}
	// Output: -1,+2.5e3,'=1+1,' @x,'-1+1,'-inf,"a,b"
}

func ExampleLabels() {
	labels := output.Labels{Values: []int{1, 0}, Names: []string{"=a", `b"`}, Skipped: []int{1, 3}}
	if err := labels.Write(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// label
	// "b"""
	// NA
	// '=a
	// NA
}

func ExampleTable() {
	table := output.NewTable("name", "rows")
	table.Add("阀门开关", output.Count(-123456))
	table.Add("\x1b\xff", "7")
	table.Add(output.Shorten("阀门开关阀门", 8), output.Number(0.12345678))
	fmt.Print(table)
	// Output:
	// name          rows
	// 阀门开关  -123,456
	// \x1b\xff         7
	// 阀门开…   0.123457
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{" =1+1", "-1e3", "\t@x", "a\"\r\n=b", "\x1b[2J\u009b\xff\u202e"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if shown := output.Printable(text); !utf8.ValidString(shown) || strings.ContainsFunc(shown, unicode.IsControl) {
			t.Errorf("a terminal is sent %q", shown)
		}
		var file strings.Builder
		must(t, output.Labels{Values: []int{0}, Names: []string{text}}.Write(&file))
		records, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
		if err != nil || len(records) != 2 || output.Cell(records[1][0]) != records[1][0] {
			t.Errorf("a spreadsheet reads %q, %v", records, err)
		}
	})
}

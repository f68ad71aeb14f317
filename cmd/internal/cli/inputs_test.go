//go:build linux

package cli

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
)

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text) // A builder takes every write.
	w.Close()
	return packed.String()
}

func zstdPacked(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

func utf16(text string, mark unicode.BOMPolicy) string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, mark).NewEncoder().String(text)
	return wide
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func rewriting(pattern, with string) func(string) string {
	return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, with) }
}

func always(text string) func(string) string { return func(string) string { return text } }

// answer returns the part of what r prints about a file that no way of saving it may change.
func (r reader) answer(t *testing.T, f folder, before, input string) string {
	t.Helper()
	flags, part := "--labels -", `(?m)^[^,\n]*`
	switch r.command().Name() {
	case "logs":
		flags, part = "--json", `"(parsed|rejected|hosts|bytes|requests)": \d+`
	case "scale":
		flags, part = "--json", `"rows": \d+`
	case "dedup":
		flags, part = "--json", `"(lines|kept)": \d+`
	}
	o := f.run(t, before+r.line(input, flags))
	found := regexp.MustCompile(part).FindAllString(o.stdout, -1)
	if o.status != 0 || len(found) == 0 {
		t.Errorf("no answer: %v", o)
	}
	return strings.Join(found, " ")
}

func TestSavedFormsGiveTheSameAnswer(t *testing.T) {
	forms := []struct {
		name       string
		tablesOnly bool
		change     func(string) string
	}{
		{"gzip", false, gzipped},
		{"zstd", false, zstdPacked},
		{"Windows", false, func(text string) string { return "\ufeff" + strings.TrimSpace(strings.ReplaceAll(text, "\n", "\r\n")) }},
		{"UTF-16", false, func(text string) string { return utf16(text, unicode.UseBOM) }},
		{"decimal commas", true, replacing(",", ";", ".", ",")},
		{"a title and tabs", true, func(text string) string { return "Sizes in March\n\n" + strings.ReplaceAll(text, ",", "\t") }},
		{"other names", true, replacing("width,height,kind", `" Width ",HEIGHT,Kind`)},
		{"another order and column", true, rewriting(`(?m)^(.*),(.*),(.*)$`, "$3,$2,note,$1")},
	}
	forEachReader(t, func(t *testing.T, r reader) {
		name, good := r.file()
		f := newFolder(t, map[string]string{name: good})
		want := r.answer(t, f, "", name)
		if got := r.answer(t, f, "cat "+name+" | ", "-"); got != want {
			t.Errorf("from a pipe: got %s, want %s", got, want)
		}
		for _, form := range forms {
			if form.tablesOnly && r.log {
				continue
			}
			mustDo(t, f.write(map[string]string{name: form.change(good)}))
			if got := r.answer(t, f, "", name); got != want {
				t.Errorf("%s: got %s, want %s", form.name, got, want)
			}
		}
	})
}

// accepted stands in place of the message of a refusal.
const accepted = "accepted"

func TestBadInputs(t *testing.T) {
	noise := make([]byte, 2000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	cut := func(pack func(string) string) func(string) string {
		return func(text string) string {
			packed := pack(strings.Repeat(text, 30))
			return packed[:len(packed)-6]
		}
	}
	type byReader = map[string]string // by name or by command
	faults := []struct {
		name       string
		tablesOnly bool
		change     func(string) string
		want       string
		except     byReader
	}{
		{"empty", false, always(""), "has no (rows|requests)", byReader{"dedup": accepted}},
		{"only a header", true, always("width,height,kind\n"), "has no rows", byReader{"dedup": accepted}},
		{"one row", false, rewriting(`(?s)^(.*?\d.*?\n).*`, "$1"), accepted, nil},
		{"a constant column", true, rewriting(`(?m)^[\d.]+,`, "7,"), accepted, nil},
		{"equal rows", true, rewriting(`[\d.]+`, "7"), accepted, nil},
		{"NaN", true, rewriting(`(?m)^10[\d.]*,`, "NaN,"), accepted, nil},
		{"only NaN", true, rewriting(`[\d.]+`, "NaN"), "no column of measurements|no row has all", byReader{"dedup": accepted}},
		{"infinity", true, func(text string) string { return text + "-inf,1e999,a\n" + "10,10,a\n" }, `:62: .* not a finite number`, byReader{"dedup": accepted, "stream": accepted}},
		{"huge values", true, always(tableOf(1e300)), `1e\+140`, byReader{"dedup": accepted, "kmeans": accepted, "scale": accepted, "knn-train": accepted}},
		{"tiny values", true, always(tableOf(1e-300)), accepted, byReader{"dbscan": "minmax or zscore", "stream": "minmax or zscore", "knn-train": `1e\+140`}},
		{"gzip cut short", false, cut(gzipped), "gzip data is cut short", nil},
		{"zstd cut short", false, cut(zstdPacked), "zstd data is cut short", nil},
		{"binary", false, always(string(noise)), "binary data", nil},
		{"a workbook", false, always("PK\x03\x04" + string(noise)), "Excel workbook", nil},
		{"UTF-16 with no mark", false, func(text string) string { return utf16(text, unicode.IgnoreBOM) }, "--encoding utf-16le", nil},
		{"a line over the limit", false, always(zstdPacked(strings.Repeat("1", input.MaxLine+1))), "limit of 16 MiB", nil},
		{"columns over the limit", true, always(strings.Repeat(strings.Repeat("1,", table.MaxColumns)+"1\n", 2)), "100,000 columns", nil},
	}
	forEachReader(t, func(t *testing.T, r reader) {
		name, good := r.file()
		flags, old := r.withOutputs()
		f := newFolder(t, old)
		for _, fault := range faults {
			if fault.tablesOnly && r.log {
				continue
			}
			t.Run(fault.name, func(t *testing.T) {
				mustDo(t, errors.Join(f.write(old), f.write(map[string]string{name: fault.change(good)})))
				o := f.run(t, capped+r.line(name, append(flags, "--json")...))
				if want := cmp.Or(fault.except[r.name], fault.except[r.command().Name()], fault.want); want != accepted {
					o.expectRefusal(t, exitFailed, want)
				} else if o.status != 0 || !json.Valid([]byte(o.stdout)) || len(o.changed) != len(old) {
					t.Errorf("want an answer and %d files: %v", len(old), o)
				}
			})
		}
	})
}

func TestATableTooLargeForMemoryIsRefused(t *testing.T) {
	if capped == "" {
		t.Skip("the race detector cannot run under a cap")
	}
	// A hole takes no disk, and makes the file's size promise terabytes of values.
	f, huge := newFolder(t, nil), filepath.Join(t.TempDir(), "huge.csv")
	mustDo(t, errors.Join(os.WriteFile(huge, []byte(strings.Repeat("1,2,3,4\n", 2<<20)), 0o600), os.Truncate(huge, 1<<40)))
	for _, script := range []string{"quarry dbscan " + huge, "quarry knn --train " + huge} {
		f.run(t, script).expectRefusal(t, exitFailed, "of memory or more, and the limit here is")
	}
	// Whether a pipe is refused early depends on the heap's fragmentation.
	f.run(t, "ulimit -d 262144; yes 1,2,3,4 | GOMAXPROCS=2 quarry kmeans -").expectRefusal(t, exitFailed, `out of memory: .*268 MB \(ulimit -d\)`)
}

func TestHugeCountsAreRefusedOrHarmless(t *testing.T) {
	forEachReader(t, func(t *testing.T, r reader) {
		name, good := r.file()
		f := newFolder(t, map[string]string{name: good})
		for flag := range strings.FieldsSeq("workers k max-k min-points top folds bits window horizon query nodes rows columns") {
			if r.command().Flags().Lookup(flag) != nil {
				f.run(t, capped+r.line(name, "--"+flag, "9223372036854775807"))
			}
		}
	})
}

func TestDamagedModelsAndCheckpoints(t *testing.T) {
	f := newFolder(t, nil)
	f.run(t, "quarry stream good.csv --checkpoint state")
	files, err := f.files()
	mustDo(t, err)
	for stored, script := range map[string]string{
		"kmeans.model": "predict bad good.csv", "dbscan.model": "predict bad good.csv", "knn.model": "predict bad good.csv",
		"visitors.model": "predict bad good.log", "state": "stream good.csv --checkpoint bad",
	} {
		good := files[stored]
		middle := len(good) / 2
		for content, message := range map[string]string{
			good[:middle]: "damaged",
			good[:middle] + string([]byte{good[middle] ^ 1}) + good[middle+1:]:   "damaged",
			rewriting(`^(.*?"version":|quarry-checkpoint )\d+`, "${1}999")(good): "newer Quarry",
			goodTable: "is not a (model|checkpoint)",
		} {
			mustDo(t, f.write(map[string]string{"bad": content}))
			f.run(t, "quarry "+script).expectRefusal(t, exitFailed, message)
		}
	}
	for _, script := range []string{
		"predict /dev/zero good.csv", "stream good.csv --checkpoint /dev/zero", "figures --list --params /dev/zero", "scale --cluster /dev/zero -- logs good.log",
	} {
		if o := f.run(t, capped+"quarry "+script); o.status == 0 {
			t.Errorf("an endless file is accepted: %v", o)
		}
	}
}

// hostile is a formula, markup and an order to a terminal.
const hostile = "=A1&<b>\x1b]0;x\a\u009b2J\u202e阀门"

func TestUsersTextStaysText(t *testing.T) {
	forEachReader(t, func(t *testing.T, r reader) {
		name, good := r.file()
		spoil := replacing("width", hostile, ",a\n", ","+hostile+"\n", "/a ", hostile+" ", `"ua"`, `"`+hostile+`"`)
		name = "=<\x1b[2J>" + name
		spoilt := spoil(good)
		if r.log {
			spoilt += hostile + "\n"
		}
		f := newFolder(t, map[string]string{name: spoilt, "good.csv": spoil(goodTable)})
		if model := strings.Fields(r.args)[1]; strings.HasSuffix(model, ".model") && !r.log {
			f.run(t, "quarry "+replacing(".model", "", "knn.model", "knn --train")(model)+" good.csv --save "+model)
		}
		flags, written := r.withOutputs()
		for _, flags := range [][]string{nil, {"--json"}, flags} {
			if shown := f.onTerminal(t, r.line("'"+name+"'", flags...)); strings.ContainsAny(shown, "\x1b\a\u009b\u202e") {
				t.Errorf("with %q the terminal is sent %q", flags, shown)
			}
		}
		files, err := f.files()
		mustDo(t, err)
		for name := range written {
			switch content := files[name]; name {
			case "plot.svg", "timeline.svg":
				if err := xml.Unmarshal([]byte(content), new(any)); err != nil || strings.Contains(content, "<b>") {
					t.Errorf("%s holds markup: %v", name, err)
				}
			case "labels.svg", "rejects.svg":
				if matches(`(?m)(^|,)"?=`, content) {
					t.Errorf("%s holds a formula:\n%.500s", name, content)
				}
			}
		}
	})
}

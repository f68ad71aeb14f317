package accesslog

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/quarry/quarry/data/input"
)

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPartsReadAsTheWholeFileDoes(t *testing.T) {
	var log strings.Builder
	for i := range 40 {
		switch i {
		case 0, 30:
			log.WriteString(strings.Repeat(plain+"\n\nbad\n", 3))
		case 1:
			log.WriteString("#Date: 2025-02-03 00:00:00\r\n#Fields: time c-ip cs-uri-stem sc-status\r\n")
		case 20:
			log.WriteString("#Fields: sc-status cs-uri-stem c-ip time\r\n")
		}
		if i > 0 && i < 20 {
			fmt.Fprintf(&log, "10:00:%02d 192.0.2.%[1]d /%[1]d 200\r\n", i)
		} else if i >= 20 {
			fmt.Fprintf(&log, "404 /%d 192.0.2.%[1]d 10:00:%02[1]d\r\n", i)
		}
	}
	paths := []string{write(t, "mixed.log", log.String())}
	want, wantReport, err := Read(t.Context(), paths, Config{})
	if err != nil {
		t.Fatal(err)
	}
	if counts := (Counts{60, 45, 9, 6, map[string]int{"combined": 6, "w3c": 39}}); !reflect.DeepEqual(wantReport.Counts, counts) {
		t.Fatalf("got %#v", wantReport.Counts)
	}
	if last := want[len(want)-1]; last.Client != "192.0.2.39" || last.Status != 404 || last.Time.Second() != 39 {
		t.Fatalf("the last request is %+v", last)
	}
	for _, size := range []int64{1, 50, 333, 1000} {
		plan, err := Plan(t.Context(), paths, Config{PartitionBytes: size})
		if err != nil {
			t.Fatal(err)
		}
		var got []request
		tallies := make([]Tally, len(plan.Parts))
		for i, part := range plan.Parts {
			if tallies[i], err = part.Scan(t.Context(), Handler{Request: func(r *request, _ int) { got = append(got, r.Clone()) }}); err != nil {
				t.Fatal(err)
			}
		}
		report, err := plan.Report(tallies)
		if err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(report, wantReport) {
			t.Errorf("parts of %d bytes: error %v\n got %#v\nwant %#v", size, err, report, wantReport)
		}
	}
}

func TestReportKeepsFewRejectsAndTheHandlerGetsAll(t *testing.T) {
	path := write(t, "a.log", plain+"\n"+strings.Repeat("x", input.MaxLine+1)+"\n"+strings.Repeat(strings.Repeat("y", 1000)+"\n", 999)+plain)
	for _, workers := range []int{1, 2} {
		var cfg Config
		cfg.Workers = workers
		var all []Reject
		report, err := Scan(t.Context(), []string{path}, cfg, Handler{Reject: func(r Reject) { all = append(all, r) }})
		if err != nil {
			t.Fatal(err)
		}
		if report.Parsed != 2 || report.Rejected != 1000 || len(report.Rejects) != keptRejects || len(report.Rejects[1].Text) != keptRejectText {
			t.Errorf("%v, %d kept", report.Counts, len(report.Rejects))
		}
		if len(all) != 1000 || all[0] != (Reject{path, 2, input.ErrLongLine.Error(), ""}) || all[999].Line != 1001 || len(all[999].Text) != 1000 {
			t.Errorf("%d rejects, the first %+v", len(all), all[0])
		}
	}
}

func TestFilesWithoutRequests(t *testing.T) {
	good, empty := write(t, "good.log", plain), write(t, "empty.log", "")
	oneBad, allBad := write(t, "one.log", "cut sh"), write(t, "error.log", "\nnotice: a\nnotice: b\n")
	for _, c := range []struct {
		paths []string
		want  string
	}{
		{[]string{good, empty, oneBad}, ""},
		{[]string{empty}, "empty.log has no requests"},
		{[]string{empty, oneBad}, "one.log: no line can be read"},
		{[]string{write(t, "a.json", "[\n{}\n]")}, "a.json is a JSON array"},
		{[]string{good, allBad}, ""},
		{[]string{empty, allBad}, "error.log: no line can be read as a request; line 2"},
		{[]string{good, good + ".absent"}, "good.log.absent"},
		{nil, "no log file"},
	} {
		if _, _, err := Read(t.Context(), c.paths, Config{}); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %q", c.paths, err, c.want)
		}
	}
}

func TestNothingIsCountedTwiceInSilence(t *testing.T) {
	const content = plain + "\n" + nginxJSON
	original, copied := write(t, "a.log", content), write(t, "b.log", content)
	converted := write(t, "c.log", strings.ReplaceAll(content, "\n", "\r\n"))
	link := original + ".link"
	if err := os.Symlink(original, link); err != nil {
		t.Fatal(err)
	}
	for other, want := range map[string]struct {
		parsed  int
		warning string
	}{original: {2, "named more than once"}, link: {2, "is the same file as"}, copied: {2, "is a copy of"}, converted: {4, "looks like a copy of"}} {
		_, report, err := Read(t.Context(), []string{original, other}, Config{})
		if err != nil || report.Parsed != want.parsed || len(report.Warnings) != 1 || !strings.Contains(report.Warnings[0], want.warning) {
			t.Errorf("with %s: %#v, %v", other, report, err)
		}
	}
}

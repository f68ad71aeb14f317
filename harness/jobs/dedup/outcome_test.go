package dedup_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/quarry/quarry/harness/jobs/dedup"
)

func TestFailuresAreKeptByDefault(t *testing.T) {
	for name, expected := range map[string]struct{ kept, groups int }{
		"levels": {6, 3}, "boolean-outcome": {2, 1}, "numeric-level": {2, 1}, "exit-status": {5, 2}, "exception-names": {9, 5}, "error-values": {3, 2},
		"many-statuses": {13, 1}, "angle-brackets": {1, 1}, "go-panics": {15, 3}, "java-traces": {45, 4}, "java-traces-cri": {45, 4},
	} {
		result, err := dedup.Run(t.Context(), []string{"testdata/app-logs/" + name + ".log"}, dedup.Config{Top: 10})
		if err != nil {
			t.Fatal(err)
		}
		if result.Kept != expected.kept || result.Groups != expected.groups {
			t.Errorf("%s: kept %d lines of %d groups, expected %+v", name, result.Kept, result.Groups, expected)
		}
		if name != "many-statuses" {
			continue
		}
		notable, largest, _ := strings.Cut(result.String(), "Largest groups")
		if !strings.Contains(notable, "50  error ") || !strings.Contains(largest, "500 (50)") || strings.Count(largest, " (") != 13 {
			t.Errorf("the summary is\n%s", result)
		}
	}
}

func TestAuditNamesTheFileOfAKeptLine(t *testing.T) {
	directory := t.TempDir()
	_, audit, _ := run(t, directory, logsConfig, "request done status=200\n", "request done status=500\nrequest done status=200\nrequest done status=500\n")
	expected := "file,line,label,kept_line,score,kept_file\n0,1,0,1,1,0\n1,1,0,1,1,1\n1,2,0,1,1,0\n1,3,0,1,1,1\n"
	if audit = strings.ReplaceAll(audit, directory+string(filepath.Separator), ""); audit != expected {
		t.Errorf("the audit is\n%s", audit)
	}
}

// FuzzRun covers the detection of the mode, the assembly of events, the audit and the summary.
func FuzzRun(f *testing.F) {
	for _, name := range []string{"angle-brackets", "go-panics", "exit-status", "levels"} {
		text, err := os.ReadFile("testdata/app-logs/" + name + ".log")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text), false)
	}
	f.Add("2027-01-08T10:00:00.000000001Z stdout F a\nweb | \tat a.B(c:1)\n{\"log\":\"x\\n\"}\n<3>Jan 8 10:00:00 h a[1]: 0 errors\nE0507 12:04:17 rc=1", true)
	f.Add("name,amount\n\"a\nb\",$1.50\n\n\"a\nb\",$1.5\n", false)
	f.Add("[{\"a\":1},\n{\"a\":1}]", false)
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, text string, asLogs bool) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		cfg := dedup.Config{Top: 100}
		if asLogs {
			cfg.Mode = logsConfig.Mode
		}
		result, err := dedup.Run(t.Context(), []string{path}, cfg)
		if err != nil {
			if strings.Contains(err.Error(), "panicked") {
				t.Fatal(err)
			}
			return
		}
		var kept, audit strings.Builder
		if err := result.WriteKept(t.Context(), &kept); err != nil {
			t.Fatal(err)
		}
		if err := result.WriteLabels(t.Context(), &audit); err != nil {
			t.Fatal(err)
		}
		if _, err := json.Marshal(result); err != nil || result.Kept+result.Dropped != result.Lines || result.Kept < result.Groups {
			t.Fatalf("%+v: %v", result, err)
		}
		if summary := result.String(); strings.ContainsAny(summary, "\x1b\r\x00") {
			t.Fatalf("the summary is %q", summary)
		}
		if rowCount := strings.Count(audit.String(), "\n") - 1; result.Mode == logsConfig.Mode && rowCount != result.Lines {
			t.Fatalf("the audit has %d rows for %d lines", rowCount, result.Lines)
		}
	})
}

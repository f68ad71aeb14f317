package accesslog

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// generateLog returns lineCount lines, each with the columns that head gives.
func generateLog(lineCount int, head func(i int) string) string {
	var log strings.Builder
	for i := range lineCount {
		log.WriteString(replaceEach(plain, "192.0.2.1", head(i), "/a", fmt.Sprintf("/%d", i)) + "\n")
	}
	return log.String()
}

func formatClient(i int) string { return fmt.Sprintf("198.51.100.%d", i%200) }

func compressText(t *testing.T, text string) string {
	t.Helper()
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return compressed.String()
}

// pipeToStdin has standard input deliver text in small writes.
func pipeToStdin(t *testing.T, text string) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	original := os.Stdin
	os.Stdin = reader
	t.Cleanup(func() {
		os.Stdin = original
		reader.Close()
	})
	go func() {
		defer writer.Close()
		for block := range slices.Chunk([]byte(text), 100) {
			_, _ = writer.Write(block)
		}
	}()
}

// scanClients returns the client of each request, read in parts of partitionBytes.
func scanClients(t *testing.T, path string, partitionBytes int64) (clients []string) {
	t.Helper()
	log, err := Plan(t.Context(), []string{path}, Config{PartitionBytes: partitionBytes})
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range log.Parts {
		if _, err := part.Scan(t.Context(), Handler{Request: func(r *request, _ int) { clients = append(clients, r.Clone().Client) }}); err != nil {
			t.Fatal(err)
		}
	}
	return clients
}

func TestFileDecidesBetweenTwoAddresses(t *testing.T) {
	const lineCount = 4000 // more than the sample holds
	for name, head := range map[string]func(i int) string{
		"private proxy":     func(i int) string { return formatClient(i) + " 10.0.0.5" },
		"public proxy":      func(i int) string { return formatClient(i) + " 203.0.113.10" },
		"many proxies":      func(i int) string { return formatClient(i) + fmt.Sprintf(" 203.0.113.%d", i%250) },
		"server by address": func(i int) string { return "203.0.113.10 " + formatClient(i) },
		"server by address or name": func(i int) string {
			if i%500 == 499 {
				return "example.org " + formatClient(i)
			}
			return fmt.Sprintf("203.0.113.%d ", i%250) + formatClient(i)
		},
	} {
		text := generateLog(lineCount, head)
		path := write(t, "a.log", text)
		pipeToStdin(t, text)
		for source, clients := range map[string][]string{
			"file":  scanClients(t, path, 0),
			"parts": scanClients(t, path, 100_000),
			"gzip":  scanClients(t, write(t, "a.gz", compressText(t, text)), 0),
			"pipe":  scanClients(t, "-", 0),
		} {
			if len(clients) != lineCount {
				t.Fatalf("%s, %s: %d requests", name, source, len(clients))
			}
			for i, client := range clients {
				if client != formatClient(i) {
					t.Fatalf("%s, %s: the client of line %d is %s", name, source, i+1, client)
				}
			}
		}
	}
}

func TestUnreadableFileDoesNotEndARun(t *testing.T) {
	good := write(t, "good.log", plain)
	compressed := compressText(t, generateLog(20_000, formatClient))
	for name, c := range map[string]struct {
		path, warning string
	}{
		"text":      {write(t, "bad", "a\nb\n"), "skipped "},
		"image":     {write(t, "bad", "\x89PNG"), "skipped "},
		"directory": {t.TempDir(), "skipped "},
		"truncated": {write(t, "bad", compressed[:len(compressed)/2]), "read only "},
	} {
		var parsedCounts []int
		for _, workers := range []int{1, 2} {
			cfg := Config{ContinueOnError: true}
			cfg.Workers = workers
			requests, report, err := Read(t.Context(), []string{c.path, good}, cfg)
			if err != nil || len(report.Files) != 2 || len(report.Warnings) != 1 || !strings.HasPrefix(report.Warnings[0], c.warning) {
				t.Fatalf("%s: got %#v, %v", name, report, err)
			}
			if !strings.Contains(report.Warnings[0], c.path) || requests[len(requests)-1].Path != "/a" {
				t.Errorf("%s: got %q", name, report.Warnings)
			}
			if isPartial := name != "text"; isPartial != (report.Err() != nil) {
				t.Errorf("%s: Err() = %v", name, report.Err())
			}
			if _, _, err := Read(t.Context(), []string{c.path, good}, Config{}); (err == nil) != (name == "text") {
				t.Errorf("%s: got %v without ContinueOnError", name, err)
			}
			parsedCounts = append(parsedCounts, report.Parsed)
		}
		if parsedCounts[0] != parsedCounts[1] {
			t.Errorf("%s: the result depends on Workers: %v", name, parsedCounts)
		}
		if _, _, err := Read(t.Context(), []string{c.path}, Config{}); err == nil {
			t.Errorf("%s: no error for the file alone", name)
		}
	}
}

func TestCopyIsReadOnce(t *testing.T) {
	text := generateLog(2000, formatClient)
	original := write(t, "a.log", text)
	for name, c := range map[string]struct {
		content string
		parsed  int
	}{
		"compressed":       {compressText(t, text), 2000},
		"earlier download": {text[:len(text)/2+7], 2000},
		"later download":   {text + plain, 2001},
		"different end":    {text[:len(text)-3] + "b\"\n" + plain, 4001},
	} {
		other := write(t, "b.log", c.content)
		for _, paths := range [][]string{{original, other}, {other, original}} {
			if _, report, err := Read(t.Context(), paths, Config{}); err != nil || report.Parsed != c.parsed || report.Rejected != 0 {
				t.Errorf("%s: got %v, %v; expected %d requests", name, report, err, c.parsed)
			}
		}
	}
}

func TestTruncatedCopyIsAnError(t *testing.T) {
	text := generateLog(2000, formatClient)
	paths := []string{write(t, "a.log", text), write(t, "a.log.gz", compressText(t, text)[:5000]), write(t, "b.log", plain)}
	if _, _, err := Read(t.Context(), paths, Config{}); err == nil {
		t.Error("no error without ContinueOnError")
	}
	if _, report, err := Read(t.Context(), paths, Config{ContinueOnError: true}); err != nil || report.Parsed != 2001 || report.Err() == nil {
		t.Errorf("got %v, %v; expected 2001 requests and a partial result", report, err)
	}
}

func TestEqualHealthChecksOfTwoServersAreCounted(t *testing.T) {
	for client, lineCount := range map[string]int{"10.0.0.5": 2, "192.0.2.1": 30} {
		text := strings.Repeat(replaceEach(plain, "192.0.2.1", client)+"\n", lineCount)
		first := write(t, "web1.log", text)
		if err := os.WriteFile(first+".gz", []byte(compressText(t, text)), 0o600); err != nil {
			t.Fatal(err)
		}
		paths := []string{first, first + ".gz", write(t, "web2.log", text)}
		if _, report, err := Read(t.Context(), paths, Config{}); err != nil || report.Parsed != 2*lineCount {
			t.Errorf("%s: got %v, %v; expected %d requests", client, report, err, 2*lineCount)
		}
	}
}

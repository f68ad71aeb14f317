package dedup_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	algorithm "github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/harness/jobs/dedup"
)

var logsConfig = dedup.Config{Config: algorithm.Config{Mode: algorithm.Logs}, Top: 3}

// checkMarked de-duplicates lines that start with + if they must be kept, and with - if not.
func checkMarked(t *testing.T, name string, cfg dedup.Config, marked []string) (audit string) {
	t.Helper()
	var text, expected strings.Builder
	for _, line := range marked {
		if fmt.Fprintln(&text, line[1:]); line[0] == '+' {
			fmt.Fprintln(&expected, line[1:])
		}
	}
	kept, audit, _ := run(t, t.TempDir(), cfg, text.String())
	if kept != expected.String() || strings.Count(audit, "\n") != 1+len(marked) {
		t.Errorf("%s: kept\n%.3000s", name, kept)
	}
	return audit
}

// readTraceCases returns the marked lines of testdata/multiline.txt by name.
func readTraceCases(t *testing.T) map[string][]string {
	text, err := os.ReadFile("testdata/multiline.txt")
	if err != nil {
		t.Fatal(err)
	}
	cases := map[string][]string{}
	for _, section := range strings.Split(string(text), "== ")[1:] {
		lines := strings.Split(strings.TrimSuffix(section, "\n"), "\n")
		cases[lines[0]] = lines[1:]
	}
	return cases
}

// wrappers put a line, with its index, behind a container's or a journal's prefix.
var wrappers = map[string]func(index int, line string) string{
	"no prefix": func(_ int, line string) string { return line },
	"CRI":       func(i int, line string) string { return fmt.Sprintf("2027-01-08T10:00:00.%09dZ stderr F %s", i, line) },
	"kubectl": func(i int, line string) string {
		return fmt.Sprintf("[pod/web-0/app] 2027-01-08T10:00:00.%09dZ %s", i, line)
	},
	"timestamp": func(i int, line string) string { return fmt.Sprintf("2027-01-08T10:00:00.%09dZ %s", i, line) },
	"Compose":   func(_ int, line string) string { return "web-1  | " + line },
	"journal": func(i int, line string) string {
		return fmt.Sprintf("Jan 08 10:00:%02d web1 shop[811]: %s", i%60, line)
	},
	"rsyslog": func(i int, line string) string {
		return fmt.Sprintf("2027-01-08T10:00:%02d+00:00 web1 shop[811]: %s", i%60, strings.ReplaceAll(line, "\t", "#011"))
	},
	"Docker": func(i int, line string) string {
		quoted, _ := json.Marshal(line + "\n")
		return fmt.Sprintf(`{"log":%s,"stream":"stderr","time":"2027-01-08T10:00:00.%09dZ"}`, quoted, i)
	},
}

func TestEventsAreKeptOrDroppedWhole(t *testing.T) {
	for name, lines := range readTraceCases(t) {
		for prefix, wrap := range wrappers {
			var marked []string
			for i, line := range lines {
				marked = append(marked, line[:1]+wrap(i, line[1:]))
			}
			audit := checkMarked(t, name+", "+prefix, logsConfig, marked)
			if name == "Java, with a cause" && (!strings.Contains(audit, ",14,0,1,1\n") || !strings.HasSuffix(audit, ",16,2,15,1\n")) {
				t.Errorf("with %s the audit is\n%s", prefix, audit)
			}
		}
	}
}

func TestInterleavedSourcesDoNotDivideEvents(t *testing.T) {
	for name, lines := range readTraceCases(t) {
		var marked []string
		for i, line := range lines {
			other := fmt.Sprintf("-db-1   | checkpoint %d complete", i+1)
			if i == 0 {
				other = "+" + other[1:]
			}
			marked = append(marked, line[:1]+wrappers["Compose"](i, line[1:]), other)
		}
		checkMarked(t, name, logsConfig, marked)
	}
}

func TestRangesDoNotDivideEvents(t *testing.T) {
	cfg := logsConfig
	cfg.Table.RangeBytes = 40_000
	for name, lines := range readTraceCases(t) {
		for _, prefix := range []string{"no prefix", "journal"} {
			var text strings.Builder
			for i := range 3000 / len(lines) * len(lines) {
				fmt.Fprintln(&text, wrappers[prefix](i, lines[i%len(lines)][1:]))
			}
			directory := t.TempDir()
			kept, audit, _ := run(t, directory, logsConfig, text.String())
			if keptInRanges, auditInRanges, _ := run(t, directory, cfg, text.String()); keptInRanges != kept || auditInRanges != audit {
				t.Errorf("%s, %s: small ranges keep\n%s", name, prefix, keptInRanges)
			}
		}
	}
}

func TestLinesThatDoNotContinueAnEvent(t *testing.T) {
	for name, marked := range map[string]string{
		"frames alone": `
+	at shop.Orders.save(Orders.java:42)
-	at shop.Orders.save(Orders.java:42)
+	at java.lang.Thread.run(Thread.java:833)`,
		"exceptions alone": `
+java.io.IOException: closed
-java.io.IOException: closed
-java.io.IOException: closed`,
		"indented events": `
+pump log
+  at 10:00 the pump (north) stopped
-  at 10:05 the pump (north) stopped`,
		"padded levels": `
+2027-01-08 10:00:00.001 ERROR 7 --- [main] shop.Cart : cart 1 is empty
+2027-01-08 10:00:00.002  INFO 7 --- [main] shop.Cart : cart 2 is saved
-2027-01-08 10:00:00.003  INFO 7 --- [main] shop.Cart : cart 3 is saved`,
		"two formats": `
+2027-01-08 10:00:00 INFO worker 1 is booting
+192.0.2.1 - - [08/Jan/2027:10:00:01 +0000] "GET /a HTTP/1.1" 200 5
+INFO:root:cart 1 is saved
-2027-01-08 10:00:02 INFO worker 2 is booting
-INFO:root:cart 2 is saved`,
	} {
		checkMarked(t, name, logsConfig, strings.Split(marked, "\n")[1:])
	}
}

func TestPartialLinesAndFramesBehindAHeader(t *testing.T) {
	checkMarked(t, "partial", logsConfig, strings.Split(`+2027-01-08T10:00:00.000000001Z stdout P the first half of a message, and
+2027-01-08T10:00:00.000000002Z stdout F its end
+2027-01-08T10:00:00.000000003Z stdout P the first half of a message, and
+2027-01-08T10:00:00.000000004Z stdout F another end`, "\n"))
	checkMarked(t, "header", logsConfig, strings.Split(`+10:00:00,001 ERROR [stderr] (task-1) java.io.IOException: closed
+10:00:00,001 ERROR [stderr] (task-1) 	at shop.Cart.add(Cart.java:12)
+10:00:00,002 ERROR [stderr] (task-1) 	at shop.Main.main(Main.java:3)
+10:00:01,001 ERROR [stderr] (task-2) java.io.IOException: closed
+10:00:01,001 ERROR [stderr] (task-2) 	at shop.Till.pay(Till.java:12)
+10:00:01,002 ERROR [stderr] (task-2) 	at shop.Main.main(Main.java:3)`, "\n"))
}

// A line with no header may be another program's, so it has its own label.
func TestUncertainContinuationsKeepTheirLabels(t *testing.T) {
	audit := checkMarked(t, "two programs", logsConfig, strings.Split(`+10:00:00 DEBUG refreshing the routes
+10:00:01 DEBUG refreshing the routes
+bird: no route to host
-10:00:02 DEBUG refreshing the routes
-bird: no route to host`, "\n"))
	if !strings.Contains(audit, ",2,0,2,1\n") || !strings.Contains(audit, ",4,0,1,1\n") || !strings.HasSuffix(audit, ",5,1,3,1\n") {
		t.Errorf("the audit is\n%s", audit)
	}
}

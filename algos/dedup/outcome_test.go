package dedup_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/algos/engine"
)

func TestOutcomesInSmallFiles(t *testing.T) {
	text, err := os.ReadFile("testdata/outcomes.txt")
	if err != nil {
		t.Fatal(err)
	}
	for file := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		var lines []string
		var expected []int
		for line := range strings.SplitSeq(file, "\n") {
			if line[0] == '+' {
				expected = append(expected, len(lines))
			}
			if line[0] != '#' {
				lines = append(lines, line[2:])
			}
		}
		if kept := fit(t, lines, dedup.Config{}).Kept; !slices.Equal(kept, expected) {
			t.Errorf("kept %v, expected %v of\n%s", kept, expected, file)
		}
	}
}

var partitionLines = engine.NewTask("test.partition", func(_ context.Context, _ int, lines []string, _ struct{}) (dedup.Lines, error) {
	return func(visit func([]byte)) error {
		for _, line := range lines {
			visit([]byte(line))
		}
		return nil
	}, nil
})

// findStandIns returns, for each line, the kept line that stands for it.
func findStandIns(t *testing.T, lines []string, partitionSize int) (standIns, kept []int) {
	t.Helper()
	partitions := engine.From(slices.Collect(slices.Chunk(lines, partitionSize)))
	grouping, err := dedup.FitPartitions(t.Context(), engine.Map(partitions, partitionLines, struct{}{}), dedup.Config{})
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range grouping.Parts {
		verdicts, err := part.Load(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for verdicts.Len() > 0 {
			verdict := verdicts.Next()
			if verdict.Kept {
				kept = append(kept, len(standIns))
			}
			standIns = append(standIns, kept[verdict.KeptIndex])
		}
	}
	return standIns, kept
}

// No word of these lines is in the lexicon, so only the distribution of the values shows the outcome.
func TestRareValuesUnderUnknownKeysAreKept(t *testing.T) {
	for _, values := range [][]string{{"1", "7", "12"}, {"GUT", "E17", "X"}, {"fein", "kaputt", "zäh"}, {"0x1", "0xC0000005", "-1"}, {"250", "451", "554"}} {
		random := rand.New(rand.NewPCG(1, 2))
		lines, valueOf := make([]string, 3000), make([]string, 3000)
		for i := range lines {
			valueOf[i] = values[0]
			if random.IntN(200) == 0 {
				valueOf[i] = values[1+random.IntN(2)]
			}
			lines[i] = fmt.Sprintf("10:%02d:00 Lieferung %d wurde gestern gebucht, Menge=%d Befund=%s", i%60, i, 1+random.IntN(900), valueOf[i])
		}
		standIns, kept := findStandIns(t, lines, len(lines))
		for i, standIn := range standIns {
			if valueOf[i] != valueOf[standIn] {
				t.Fatalf("%q was dropped for %q", lines[i], lines[standIn])
			}
		}
		if len(kept) != len(values) {
			t.Errorf("kept %d lines for the values %q", len(kept), values)
		}
		for _, partitionSize := range []int{7, 500} {
			if other, _ := findStandIns(t, lines, partitionSize); !slices.Equal(other, standIns) {
				t.Errorf("%q: partitions of %d lines give another selection", values, partitionSize)
			}
		}
	}
}

func TestMostlyZeroCounterKeepsANonZeroLine(t *testing.T) {
	lines := make([]string, 1000)
	for i := range lines {
		lines[i] = fmt.Sprintf("Lauf %d beendet, Ausschuss=%d", i, i%10/9*i)
	}
	if kept := fit(t, lines, dedup.Config{}).Kept; !slices.Equal(kept, []int{0, 9}) {
		t.Errorf("kept %v", kept)
	}
}

func TestIDsUnderAnOutcomeKeyAreThinned(t *testing.T) {
	lines := make([]string, 2000)
	for i := range lines {
		lines[i] = fmt.Sprintf("sent a login mail with code=%d", 100_000+i)
	}
	lines[1500] = "sent a login mail with code=503"
	for _, partitionSize := range []int{100, 2000} {
		if _, kept := findStandIns(t, lines, partitionSize); !slices.Equal(kept, []int{0, 1500}) {
			t.Errorf("kept %d lines with partitions of %d", len(kept), partitionSize)
		}
	}
}

func TestLowThresholdKeepsFailures(t *testing.T) {
	lines := []string{"nightly copy of the orders table succeeded", "nightly copy of the orders table failed", "weekly copy of the orders table succeeded"}
	if r := fit(t, lines, dedup.Config{Threshold: 0.6}); !slices.Equal(r.Kept, []int{0, 1}) || len(r.Sizes) != 1 {
		t.Errorf("kept %v of the groups %v", r.Kept, r.Labels)
	}
}

func TestNotableLeadsWithTheSevereAndTheRare(t *testing.T) {
	var lines []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintf("level=info msg=\"request done\" errors=0 status=%d", []int{200, 200, 500}[i%3]))
	}
	lines = append(lines, "cache cleared", "10:00:00 WARN disk is nearly full", "10:00:01 FATAL out of memory", "backup exited with code 2")
	expected := []dedup.Outcome{
		{Label: 3, Lines: 1, Severity: "fatal", Example: lines[302]},
		{Label: 4, Lines: 1, Severity: "error", Example: lines[303]},
		{Label: 0, Lines: 100, Severity: "error", Example: lines[2]},
		{Label: 2, Lines: 1, Severity: "warning", Example: lines[301]},
		{Label: 1, Lines: 1, Severity: "normal", Example: lines[300]},
	}
	if notable, err := fit(t, lines, dedup.Config{}).Notable(t.Context(), 10); err != nil || !reflect.DeepEqual(notable, expected) {
		t.Errorf("got %+v, %v", notable, err)
	}
}

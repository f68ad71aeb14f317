package dedup_test

import (
	"context"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/algos/engine"
)

func checkSeeded(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// checkGuarantees checks what holds for any input.
func checkGuarantees(t interface {
	rapid.TB
	Context() context.Context
}, lines []string, cfg dedup.Config) *dedup.Result {
	r, err := dedup.Fit(t.Context(), lines, cfg)
	if err != nil {
		t.Fatal(err)
	}
	var firsts, sizes []int
	labelOf := map[string]int{}
	for i, label := range r.Labels {
		if label == len(firsts) {
			firsts, sizes = append(firsts, i), append(sizes, 0)
		}
		sizes[label]++
		if other, seen := labelOf[lines[i]]; seen && other != label {
			t.Fatalf("copies of %q are in groups %d and %d", lines[i], other, label)
		}
		labelOf[lines[i]] = label
		if score := r.Scores[i]; !(score <= 1) || cfg.Method == "" && score < float32(r.Threshold) {
			t.Fatalf("line %d scores %v at threshold %v", i, score, r.Threshold)
		}
	}
	if len(r.Labels) != len(lines) || !slices.Equal(r.Firsts, firsts) || !slices.Equal(r.Sizes, sizes) {
		t.Fatalf("labels %v, but first lines %v and sizes %v", r.Labels, r.Firsts, r.Sizes)
	}
	keptText := map[string]bool{}
	for _, i := range r.Kept {
		if keptText[lines[i]] {
			t.Fatalf("two copies of %q are kept", lines[i])
		}
		keptText[lines[i]] = true
	}
	for _, first := range firsts {
		if _, isKept := slices.BinarySearch(r.Kept, first); !isKept {
			t.Fatalf("kept %v, which lacks the first line %d of a group", r.Kept, first)
		}
	}
	notable, err := r.Notable(t.Context(), len(lines))
	if err != nil || slices.ContainsFunc(notable, func(o dedup.Outcome) bool { return o.Lines < 1 || o.Lines > sizes[o.Label] }) {
		t.Fatalf("the notable outcomes are %+v: %v", notable, err)
	}
	if groups, err := r.Largest(t.Context(), len(lines)); err != nil || len(groups) != len(firsts) {
		t.Fatalf("%d groups are described: %v", len(groups), err)
	}
	return r
}

func linesOf(t *rapid.T, words ...string) []string {
	line := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 0, 7), func(words []string) string { return strings.Join(words, " ") })
	return rapid.SliceOfN(line, 0, 40).Draw(t, "lines")
}

func TestGuarantees(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		lines := linesOf(t, "pump", "pumps", "heron", "falcon", "osprey", "kestrel", "user", "not", "12", "870", "0", "500", "rc=", "failed", "eth0", "k=v", "INFO", "[a]", "x:", `"`, "华", "大", "\x1f", "\xff")
		cfg := configs[rapid.SampledFrom(slices.Sorted(maps.Keys(configs))).Draw(t, "config")]
		r := checkGuarantees(t, lines, cfg)
		grouping, err := dedup.FitPartitions(t.Context(), engine.Map(engine.From(slices.Collect(slices.Chunk(lines, 1))), partitionLines, struct{}{}), cfg)
		if err != nil {
			t.Fatal(err)
		}
		byLine, err := grouping.Load(t.Context())
		if err != nil || !slices.Equal(byLine.Labels, r.Labels) || !slices.Equal(byLine.Scores, r.Scores) || !slices.Equal(byLine.Kept, r.Kept) {
			t.Fatalf("one line a partition gives %v, not %v: %v", byLine, r.Labels, err)
		}
	})
}

// No position of these words can be a variable, so the score can be worked out from the lines.
func TestDroppedLinesAreNearKeptOnes(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		lines := linesOf(t, "load", "read", "write", "close", "lock", "sync")
		threshold := rapid.Float64Range(0.1, 1).Draw(t, "threshold")
		r := checkGuarantees(t, lines, dedup.Config{Threshold: threshold})
		for i, line := range lines {
			kept := lines[r.Firsts[r.Labels[i]]]
			words, left := strings.Fields(line), strings.Fields(kept)
			total := len(words) + len(left)
			for _, word := range words {
				if at := slices.Index(left, word); at >= 0 {
					left = slices.Delete(left, at, at+1)
				}
			}
			if want := float32(2*(total-len(words)-len(left))) / float32(total); line != kept && r.Scores[i] != want {
				t.Fatalf("%q scores %v against %q, want %v", line, r.Scores[i], kept, want)
			}
		}
	})
}

func FuzzFit(f *testing.F) {
	f.Add("Mar 3 10:00:01 a sshd[8]: user b from ::1 k=\"v w\" /p?q\n用户张三登录 12ms\n{\"a\":'b'} <-\nJon\x1f1,200\nJohn\x1f1200")
	f.Add("room\x1f٣\nroom\x1fnorth")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"loose logs", "records"} {
			checkGuarantees(t, strings.Split(text, "\n"), configs[name])
		}
	})
}

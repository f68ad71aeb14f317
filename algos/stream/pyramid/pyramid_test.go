package pyramid_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/quarry/quarry/algos/stream/pyramid"
)

func ticks[T any](f *pyramid.Frame[T]) (kept []int64) {
	for _, s := range f.Snapshots {
		kept = append(kept, s.Tick)
	}
	return kept
}

func Example() {
	frame := pyramid.Frame[string]{Alpha: 2, Level: 2}
	for tick := int64(1); tick <= 55; tick++ {
		frame.Add(tick, fmt.Sprint("state ", tick), nil)
	}
	fmt.Println(ticks(&frame))
	fmt.Println(frame.Snapshots[frame.At(55-20)].Value)
	// Output:
	// [16 24 32 36 40 44 46 48 50 51 52 53 54 55]
	// state 32
}

func TestKeepsTheLastOfEachOrder(t *testing.T) {
	for _, shape := range [][3]int64{{2, 1, 2}, {2, 3, 8}, {3, 2, 9}} {
		alpha, depth := shape[0], shape[2]
		frame := pyramid.Frame[int]{Alpha: int(alpha), Level: int(shape[1])}
		for now := int64(1); now <= 1000; now++ {
			frame.Add(now, 0, nil)
			var want []int64
			for step := int64(1); step <= now; step *= alpha {
				for i := now / step; i >= max(1, now/step-depth); i-- {
					want = append(want, i*step)
				}
			}
			slices.Sort(want)
			if got := ticks(&frame); !slices.Equal(got, slices.Compact(want)) {
				t.Fatalf("%v at tick %d: kept %v", shape, now, got)
			}
		}
	}
}

// With skipped ticks, the state that is found must have lasted into the bound.
func TestHorizonBoundAndFolding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frame := pyramid.Frame[int]{Alpha: rapid.IntRange(2, 5).Draw(t, "alpha"), Level: rapid.IntRange(1, 3).Draw(t, "level")}
		longestGap := rapid.SampledFrom([]int64{1, 3, 5000}).Draw(t, "longest gap")
		all, now := []int64{1}, int64(1)
		for _, gap := range rapid.SliceOfN(rapid.Int64Range(0, longestGap), 50, 600).Draw(t, "gaps") {
			now += gap
			all = append(all, now)
		}
		for _, tick := range all {
			frame.Add(tick, 1, func(dropped int, next *int) { *next += dropped })
		}
		horizon := rapid.Int64Range(1, now).Draw(t, "horizon")
		added := 0
		for _, s := range frame.Snapshots[:frame.At(now-horizon)+1] {
			added += s.Value
		}
		if added > 0 && all[added-1] > now-horizon {
			t.Fatalf("the snapshot holds tick %d", all[added-1])
		}
		bound := (1 + math.Pow(float64(frame.Alpha), float64(1-frame.Level))) * float64(horizon)
		if back := now - (all[added] - 1); float64(back) > bound {
			t.Fatalf("a horizon of %d is met with %d", horizon, back)
		}
	})
}

func TestSizeIsLogarithmic(t *testing.T) {
	var frame pyramid.Frame[int]
	for tick := int64(1); tick <= 1<<16; tick++ {
		frame.Add(tick, 0, nil)
	}
	if n := len(frame.Snapshots); n > 17+8*12 {
		t.Errorf("%d snapshots", n)
	}
}

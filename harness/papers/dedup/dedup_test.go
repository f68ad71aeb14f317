package dedup

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/quarry/quarry/harness/experiment"
)

func Example() {
	tables, err := Paper.Try(context.Background(), "addresses")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tables.Get("addresses").Floats("default"))
	// Output: [0 0 1 2 3 4 5 6 7 8]
}

func TestReplayPastTheExactSize(t *testing.T) {
	for _, name := range []string{"QUARRY_DATA", "XDG_CACHE_HOME", "HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("QUARRY_OFFLINE", "1")
	tables, err := Paper.Run(t.Context(), experiment.Options{Set: []string{
		"lines=2000", "sizes=200,1000", "exact_lines=500", "canopy_lines=200", "draws.count=2", "variants.lines=300", "dump.lines=200", "thresholds.lines=200",
		"time.lines=100,300,1000", "time.repeats=1", "speedup.lines=300", "speedup.repeats=1", "workers=1,2",
	}})
	if err != nil {
		t.Fatal(err)
	}
	if recall := tables.Get("table2").Where("method", flagAllName).Floats("recall"); !slices.Equal(recall, []float64{1, 1}) {
		t.Errorf("flagging everything has recall %v", recall)
	}
	if timed := tables.Get("time").Where("method", paperName).Floats("lines"); !slices.Equal(timed, []float64{100, 300}) {
		t.Errorf("the paper's method was timed on %v lines, and is exact up to 500", timed)
	}
}

package stream

import (
	"context"
	"fmt"
	"math"
	"testing"
)

func Example() {
	tables, err := Paper.Try(context.Background(), "shapes", "ticks=4", "seeds=1", "local_micro_clusters=[10]")
	if err != nil {
		fmt.Println(err)
		return
	}
	ari := tables.Get("summary-shapes").Floats("ARI")
	fmt.Println("density beats k-means:", ari[0] > ari[1])
	// Output: density beats k-means: true
}

func TestPurityLeavesOutTheNoise(t *testing.T) {
	s, err := scoreOf([]int{0, 0, 1, 1, 1}, []int{7, 7, 7, 8, -1})
	if err != nil || s.purity != 75 || s.noise != 20 || s.clusters != 2 {
		t.Errorf("%+v, %v", s, err)
	}
	if s, _ := scoreOf([]int{0, 1}, []int{-1, -1}); !math.IsNaN(s.purity) || s.noise != 100 {
		t.Errorf("all noise: %+v", s)
	}
}

package enginetest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
)

var addInPlace = engine.NewTask("test.addInPlace", func(_ context.Context, _ int, in int, total []int) (int, error) {
	total[0] += in
	return total[0], nil
})

func ExampleRemote() {
	// Writing to the argument seems to work on one local worker.
	sums := engine.Map(engine.From([]int{1, 2, 3}), addInPlace, []int{0})
	fmt.Println(engine.Collect(context.Background(), engine.Local{Workers: 1}, sums))
	fmt.Println(engine.Collect(context.Background(), enginetest.Remote{}, sums))
	// Output:
	// [1 3 6] <nil>
	// [] stage test.addInPlace changed its argument
}

var (
	calls     int
	countRuns = engine.NewTask("test.countRuns", func(context.Context, int, int, struct{}) (int, error) {
		calls++
		return calls, nil
	})
)

func TestRemoteFindsHiddenState(t *testing.T) {
	counts := engine.Map(engine.From([]int{0}), countRuns, struct{}{}).Cache()
	_, err := engine.Collect(t.Context(), enginetest.Remote{}, counts)
	if err == nil || !strings.Contains(err.Error(), "another result when partition 0 ran again") {
		t.Errorf("got %v", err)
	}
}

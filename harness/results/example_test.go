package results_test

import (
	"fmt"
	"time"

	"github.com/quarry/quarry/harness/results"
)

func Example() {
	t := results.New("times", "Run time", results.Text("method"), results.Int("rows", ""), results.Float("time", "s"))
	t.Add("paper", 200_000, 1234567*time.Microsecond)
	t.Add("default", 200_000, 0.1)

	fmt.Print(string(t.CSV()))
	fmt.Println(t.Where("method", "default").Floats("time"), t.DataFrame().Col("time").Max())
	// Output:
	// method,rows,time
	// paper,200000,1.234567
	// default,200000,0.1
	// [0.1] 1.234567
}

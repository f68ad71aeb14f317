// Validate sets the simulator's predictions beside measured times, and stores the
// tables that docs/simulator.md and docs/scale.md quote.
//
//	validate reference plain|library   print the CPU seconds of k-means for spark/calibrate.py
//	validate local DIR                 the local engine on 1 and 2 cores
//	validate spark DIR JOBS COMMAND... kmeans or shuffle on Spark; COMMAND runs spark/heldout.py
//	validate rows DIR QUARRY           quarry scale --rows, at 10 times the rows
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

var references = map[string]func(size) twin{plain: plainKMeans, library: libraryKMeans}

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) (err error) {
	var t *results.Table
	switch n := len(args); {
	case n == 2 && args[0] == "reference" && references[args[1]] != nil:
		trace, _, err := references[args[1]](reference).record(ctx, 3)
		if err == nil {
			fmt.Println(trace.CPU().Seconds())
		}
		return err
	case n == 2 && args[0] == "local":
		t, err = checkLocal(ctx)
	case n > 3 && args[0] == "spark" && sparkSuites[args[2]] != nil:
		t, err = checkSpark(ctx, args[2], args[3:])
	case n == 3 && args[0] == "rows":
		t, err = checkRows(ctx, args[2])
	default:
		return errors.New("usage: validate reference plain|library | local DIR | spark DIR kmeans|shuffle COMMAND... | rows DIR QUARRY")
	}
	if err != nil {
		return err
	}
	fmt.Println(t, t.Note)
	return store(ctx, args[1], t)
}

// store writes the table, a page that shows it, and its figure if it has one.
func store(ctx context.Context, dir string, t *results.Table) error {
	page := fmt.Sprintf("# %s\n\n%s. %s\n\n%s", t.Title, t.Provenance.Warning(), t.Note, t.Markdown())
	err := errors.Join(results.Save(ctx, dir, t), output.WriteBytes(filepath.Join(dir, t.Name+".md"), []byte(page)))
	if err != nil || t.Chart == nil {
		return err
	}
	return t.Plot(filepath.Join(dir, t.Name+".svg"))
}

// percentError is positive when the prediction is too slow.
func percentError(predicted, measured float64) float64 { return 100 * (predicted/measured - 1) }

// spread returns the range of some times, as a percentage of their median.
func spread(seconds []float64) float64 {
	return 100 * (slices.Max(seconds) - slices.Min(seconds)) / experiment.Summarize(seconds).Median
}

// meanError returns the mean size of the errors in a column.
func meanError(t *results.Table, column string) float64 {
	sizes := t.Floats(column)
	for i, e := range sizes {
		sizes[i] = math.Abs(e)
	}
	return stat.Mean(sizes, nil)
}

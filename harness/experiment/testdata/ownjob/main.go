// Ownjob finds how a job of one's own would speed up on a cluster.
package main

import (
	"context"
	"fmt"
	"log"
	"math/big"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/harness/experiment"
)

var countPrimes = engine.NewTask("primes", func(_ context.Context, part int, _ int, each int) (int, error) {
	found := 0
	for n := part * each; n < (part+1)*each; n++ {
		if big.NewInt(int64(n)).ProbablyPrime(0) {
			found++
		}
	}
	return found, nil
})

func primes(each int) experiment.Job {
	return experiment.Job{Name: fmt.Sprint("primes below ", 64*each), Run: func(ctx context.Context, on engine.Options) error {
		_, err := engine.Collect(ctx, on.Runner(), engine.Map(engine.From(make([]int, 64)), countPrimes, each))
		return err
	}}
}

func main() {
	table, err := experiment.Scaling{Jobs: []experiment.Job{primes(50), primes(400)}, Repeats: 3}.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(table.Select("job", "basis", "workers", "compute", "overhead", "speedup", "efficiency"))
	if err := table.Plot("speedup.svg"); err != nil {
		log.Fatal(err)
	}
}

package classify

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/internal/classes"
	"github.com/quarry/quarry/algos/scale"
)

// Split is labelled rows divided for training and testing.
type Split struct {
	Train, Test             *mat.Dense
	TrainLabels, TestLabels []int
}

// RandomSplit copies the rows of x in random order, gives trainShare of them to
// training, and scales both parts as learnt from that one.
func RandomSplit(x mat.Matrix, labels []int, trainShare float64, method scale.Method, seed uint64) (*Split, error) {
	data, err := classes.Training(x, labels)
	if err != nil {
		return nil, err
	}
	size := math.Round(trainShare * float64(len(labels)))
	if !(size >= 1 && size < float64(len(labels))) {
		return nil, fmt.Errorf("a training share of %g of %d rows leaves one part empty", trainShare, len(labels))
	}
	order, cut := rand.New(rand.NewPCG(seed, 0)).Perm(len(labels)), int(size)
	shuffled := make([]int, len(labels))
	for at, i := range order {
		shuffled[at] = labels[i]
	}
	s := &Split{Train: data.Pick(order[:cut]).Matrix(), Test: data.Pick(order[cut:]).Matrix(), TrainLabels: shuffled[:cut:cut], TestLabels: shuffled[cut:]}
	if err := scaleAsTrained(s.Train, s.Test, method); err != nil {
		return nil, err
	}
	return s, nil
}

// scaleAsTrained scales both parts in place, as learnt from train alone.
func scaleAsTrained(train, test *mat.Dense, method scale.Method) error {
	scaler, err := scale.Fit(train, method)
	if err != nil {
		return err
	}
	if err := scaler.ApplyInPlace(train); err != nil {
		return err
	}
	return scaler.ApplyInPlace(test)
}

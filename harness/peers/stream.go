package peers

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/metrics"
	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/data/shapes"
)

func init() {
	moa := func(name, function string, target float64) Peer {
		return Peer{Name: "MOA " + name, Function: "streams." + function, Target: target}
	}
	river := func(name, function string, target float64) Peer {
		return Peer{Name: "river " + name, Package: "river", Function: "streams." + function, Target: target}
	}
	register(streamRace(100_000, 8, 10, 0.05,
		moa("CluStream, scaled from a tenth", "moa_clustream", 5), moa("DenStream, scaled from a tenth", "moa_denstream", 5), moa("ClusTree", "moa_clustree", 5)))
	register(streamRace(6_000, 8, 10, 0.05,
		river("CluStream, scaled from a third", "river_clustream", 5), river("DenStream", "river_denstream", 5), river("DBSTREAM", "river_dbstream", 5)))
	fastest := moa("ClusTree", "moa_clustree", 2)
	register(streamRace(100_000, 2, 5, 0.01, fastest))
	register(streamRace(100_000, 13, 30, 0.03, fastest))
	register(streamRace(50_000, 37, 20, 0.05, fastest))
	register(streamRace(30_000, 128, 10, 0.05, fastest))
	register(shapesRace(moa("DenStream, scaled from a fifth", "moa_tuned_denstream", 1), moa("CluStream", "moa_tuned_clustream", 1), river("DBSTREAM", "river_tuned_dbstream", 1)))
}

// streamHorizon must equal HORIZON in python/streams.py.
const streamHorizon = 2000

type matrices map[string]*mat.Dense

func saveMatrices(dir string, all matrices) (err error) {
	for name, x := range all {
		err = errors.Join(err, saveMatrix(dir, name, x))
	}
	return err
}

func scalar(v float64) *mat.Dense { return mat.NewDense(1, 1, []float64{v}) }

func noWorseARI(ours, theirs Answer) error {
	if !(ours["ARI"] >= theirs["ARI"]-1e-3) {
		return fmt.Errorf("its ARI is %.4f, and ours %.4f", theirs["ARI"], ours["ARI"])
	}
	return nil
}

// meanARI scores the horizons from one row on.
func meanARI(truth, labels []int, from int) float64 {
	var sum, horizons float64
	for ; from < len(truth); from += streamHorizon {
		if table, err := metrics.NewContingency(truth[from:][:streamHorizon], labels[from:][:streamHorizon]); err == nil {
			sum, horizons = sum+table.ARI(), horizons+1
		}
	}
	return sum / horizons
}

func loadStream(dir, name string) (*mat.Dense, []int, error) {
	x, errX := loadMatrix(dir, name)
	truth, errTruth := loadLabels(dir, name+"-truth")
	return x, truth, errors.Join(errX, errTruth)
}

// streamRace times Quarry with no options, labelling every row. A peer only learns, on its one thread, and clusters once.
func streamRace(n, cols, centers int, deviation float64, peers ...Peer) Race {
	return Race{
		Name: fmt.Sprintf("stream-%dx%d", n, cols),
		Work: fmt.Sprintf("%d generated blobs; a peer labels no row", centers),
		Prepare: func(_ context.Context, dir string) error {
			x, truth := blobs(n, cols, centers, deviation)
			return errors.Join(saveMatrix(dir, "x", x), saveLabels(dir, "x-truth", truth))
		},
		Quarry: func(ctx context.Context, dir string) (Entry, error) {
			x, truth, err := loadStream(dir, "x")
			return func() (func() Answer, error) {
				r, err := stream.Fit(ctx, x, stream.Config{})
				return func() Answer { return Answer{"ARI": meanARI(truth, r.Labels, n-streamHorizon)} }, err
			}, err
		},
		Peers: peers, Agree: noWorseARI,
	}
}

// shapesRace is about quality. While it loads, each entrant tries twelve settings on
// one seed's stream; it is scored on two others, labelling every 1,000 rows.
func shapesRace(peers ...Peer) Race {
	names, lengths := []string{"tune", "score0", "score1"}, []int{6000, 10_000, 10_000}
	return Race{
		Name: "stream-shapes",
		Work: "20,000 generated rows of drifting moons and rings; best of 12 settings",
		Prepare: func(_ context.Context, dir string) (err error) {
			for seed, name := range names {
				x, truth := shapes.New(shapes.Config{Seed: uint64(10 + seed)}).Next(lengths[seed])
				err = errors.Join(err, saveMatrix(dir, name, x), saveLabels(dir, name+"-truth", truth))
			}
			return err
		},
		Quarry: func(ctx context.Context, dir string) (Entry, error) {
			xs, truths := make([]*mat.Dense, len(names)), make([][]int, len(names))
			for i, name := range names {
				var err error
				if xs[i], truths[i], err = loadStream(dir, name); err != nil {
					return nil, err
				}
			}
			best, err := tuneStream(ctx, xs[0], truths[0])
			return func() (func() Answer, error) {
				first, errFirst := stream.Fit(ctx, xs[1], best)
				second, errSecond := stream.Fit(ctx, xs[2], best)
				return func() Answer {
					return Answer{"ARI": (meanARI(truths[1], first.Labels, 0) + meanARI(truths[2], second.Labels, 0)) / 2}
				}, errors.Join(errFirst, errSecond)
			}, err
		},
		Peers: peers, Agree: noWorseARI,
	}
}

func tuneStream(ctx context.Context, x *mat.Dense, truth []int) (best stream.Config, err error) {
	bestScore := -1.0
	for _, eps := range []float64{0, 0.12, 0.16, 0.2} {
		for _, minPoints := range []int{0, 6, 16} {
			cfg := stream.Config{Parameters: stream.Parameters{Eps: eps, MinPoints: minPoints}}
			r, err := stream.Fit(ctx, x, cfg)
			if err != nil {
				return best, err
			}
			if score := meanARI(truth, r.Labels, 0); score > bestScore {
				best, bestScore = cfg, score
			}
		}
	}
	return best, nil
}

package knn

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/algos/simhash"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// describeCells fits HS-K-NN to five rows, and shows what the store then holds.
func describeCells(ctx context.Context, _ *experiment.Env, _ parameters) (results.Set, error) {
	x := mat.NewDense(5, 4, []float64{1, 2, 3, 4, 4, 3, 2, 1, 0, 0, 8, 8, 1, 2, 3, 5, 9, 10, 11, 12})
	labels, store, signature := []int{1, 2, 2, 1, 3}, new(kv.Memory), simhash.Config{Bits: 4, Reading: simhash.Binary}
	model, err := knn.Fit(ctx, x, labels, knn.Config{Method: knn.Paper, SimHash: signature, Store: store})
	if err != nil {
		return nil, err
	}
	votes, err := model.Predict(ctx, x, engine.Options{})
	if err != nil {
		return nil, err
	}
	hasher, err := simhash.Fit(x, signature)
	if err != nil {
		return nil, err
	}
	var keys []string
	prefix := model.Info().KeyPrefix
	for i := range labels {
		keys = append(keys, prefix+hasher.Format(hasher.Signature(x.RawRowView(i))))
	}
	slices.Sort(keys)
	stored, err := store.Get(ctx, slices.Compact(keys))
	if err != nil {
		return nil, err
	}

	cells := results.New("table1", "The store's cells for five training rows",
		results.Text("row_key"), results.Int("version", ""), results.Int("label", ""), results.Text("training_row"))
	cells.Note = "The key is the row's 4-bit signature, and the version is the row's number, so no label overwrites another."
	byKey := results.New("table2", "Each key's labels and their vote", results.Text("row_key"), results.Text("labels"), results.Int("vote", ""))
	byKey.Note = "The near rows (1, 2, 3, 4) and (1, 2, 3, 5) have different keys, while (4, 3, 2, 1) and (0, 0, 8, 8) outvote the first under its own."
	for _, versions := range stored {
		var held []string
		for _, cell := range versions {
			label, _ := binary.Varint(cell.Value)
			cells.Add(strings.TrimPrefix(cell.Key, prefix), cell.Version, label, x.RawRowView(int(cell.Version)))
			held = append(held, fmt.Sprint(label))
		}
		byKey.Add(strings.TrimPrefix(versions[0].Key, prefix), strings.Join(held, ", "), votes[versions[0].Version])
	}
	return results.Set{cells, byKey}, nil
}

func describeCluster(_ context.Context, env *experiment.Env, _ parameters) (results.Set, error) {
	roles := results.New("table7", "The roles of the simulated nodes", results.Text("node"), results.Text("hadoop"), results.Text("spark"), results.Text("hbase"))
	roles.Note = "These are the roles that the simulator gives them."
	roles.Add("master", "schedules the job", "runs the driver", "runs the client's driver")
	for node := range env.Cluster.Nodes {
		server := "serves regions, "
		if regions := env.Cluster.Profile.StoreRegions; regions > 0 && node >= regions {
			server = ""
		}
		cores := env.Cluster.Cores
		roles.Add(fmt.Sprint("worker ", node+1), fmt.Sprintf("stores splits, runs %d tasks", cores),
			fmt.Sprintf("caches splits, runs %d tasks", cores), fmt.Sprintf("%sruns %d clients", server, cores))
	}
	return results.Set{env.ClusterTable("table6"), roles}, nil
}

package experiment_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

func TestStandInsReachTheProvenance(t *testing.T) {
	for _, name := range []string{"QUARRY_DATA", "XDG_CACHE_HOME", "HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("QUARRY_OFFLINE", "1")
	load := func(ctx context.Context, env *experiment.Env, _ struct{}) (results.Set, error) {
		_, table := env.Table(ctx, "cmc")
		_, accessLog := env.AccessLog(ctx, "apache")
		_, systemLog := env.SystemLog(ctx, "loghub-hdfs")
		return results.Set{env.ClusterTable("hardware")}, errors.Join(table, accessLog, systemLog)
	}
	paper := experiment.Paper{Name: "loads", Experiments: []experiment.Experiment{experiment.New("load", load)}}
	tables, err := paper.Run(t.Context(), experiment.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := tables[0].Provenance.From(results.StandIn); !slices.Equal(got, []string{"cmc", "apache", "loghub-hdfs"}) {
		t.Errorf("the stand-ins are %q", got)
	}
	if got := tables[0].Where("setting", "nodes").Texts("value"); !slices.Equal(got, []string{"8"}) {
		t.Errorf("the nodes are %q", got)
	}
}

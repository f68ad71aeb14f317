package knn

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// One experiment can run alone.
func Example() {
	tables, err := Paper.Try(context.Background(), "cells")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%q\n", tables.Get("table2").Texts("labels"))
	// Output: ["2, 2, 1" "1" "3"]
}

func TestReplayOnStandIns(t *testing.T) {
	for _, name := range []string{"QUARRY_DATA", "XDG_CACHE_HOME", "HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("QUARRY_OFFLINE", "1")
	tables, err := Paper.Run(t.Context(), experiment.Options{Set: []string{"rows=1000", "pieces=3", "repeats=2"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range tables {
		needsNoData := slices.Contains([]string{"table1", "table2", "table6", "table7"}, table.Name)
		if strings.Contains(table.Provenance.Warning(), "Stand-in") == needsNoData {
			t.Errorf("%s has the warning %q", table.Name, table.Provenance.Warning())
		}
	}
	times := tables.Get(cmc.table)
	for i, total := range times.Floats("total") {
		at := func(column string) float64 { return times.Floats(column)[i] }
		if parts := at("build") + at("piece_1") + at("piece_2") + at("piece_3"); math.Abs(parts-total) > 1e-9 {
			t.Errorf("the parts of %v add up to %v", times.Row(i), parts)
		}
		if at("repeats") > 1 && !(at("total_low") <= total && total <= at("total_high")) {
			t.Errorf("the total of %v is outside its interval", times.Row(i))
		}
	}
	if chosen := tables.Get("signatures").Where("chosen", "yes"); chosen.Len() != len(sources) {
		t.Errorf("%d signatures are chosen", chosen.Len())
	}
	for _, finding := range Paper.Judge(tables) {
		if finding.Verdict != experiment.NotCheckable || finding.Measured == "" {
			t.Errorf("%q is %s, with %q: %s", finding.Text, finding.Verdict, finding.Measured, finding.Reason)
		}
	}
}

func TestClaimsTurnAtTheirThresholds(t *testing.T) {
	for _, c := range []struct {
		accuracy, seconds float64
		want              experiment.Verdict
	}{{88, 1.6, experiment.Reproduced}, {87.9, 2.5, experiment.NotReproduced}} {
		accuracy := results.New("table13", "", results.Text("set"), results.Text("method"), results.Float("accuracy", "%"))
		times := results.New("table4", "", results.Text("method"), results.Basis(), results.Float("total", "s"))
		for method, values := range map[string][2]float64{mapReduceName: {90, 99}, sparkName: {90, 10}, paperName: {c.accuracy, c.seconds}, guessName: {50, 0}} {
			accuracy.Add("Cmc", method, values[0])
			times.Add(method, results.Measured, values[1])
		}
		paper := experiment.Paper{Claims: []experiment.Claim{accuracyClaim(cmc), timeClaim(cmc, results.Measured, "")}}
		for _, finding := range paper.Judge(results.Set{accuracy, times}) {
			if finding.Verdict != c.want {
				t.Errorf("%q is %s with %s %s", finding.Text, finding.Verdict, finding.Measured, finding.Reason)
			}
		}
	}
}

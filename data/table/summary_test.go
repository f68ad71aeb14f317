package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestSummaryRows(t *testing.T) {
	const people = "n,a,b\nAnn,170,60\nBo,182,85\nCy,165,58\nDi,175,72\n"
	for _, c := range []struct {
		name, content string
		skipped       []int
	}{
		{"people named Max and Min", people + "Max,180,80\nMin,160,50\n", nil},
		{"Max is the tallest", people + "Max,182,80\n", nil},
		{"extremes", people + "Max,182,85\nMin,165,58\n", []int{4, 5}},
		{"a company named Total", people + "Total,171,64\n", nil},
		{"a total of rows that were since edited", people + "Total,731,290\n", []int{4}},
		{"a large company named Total", people + "Total,400,150\n", nil},
		{"small subtotals after a faulty one", "n,a\np,10\nq,25\nSubtotal,35\nr,7\ns,9\nSubtotal,40\nt,1\nu,1\nSubtotal,2\n", []int{2, 8}},
		{"a class named Average", people + "Average,171,64\nAverage,173,69\nAverage,168,61\n", nil},
		{"a rounded mean", people + "Average,173,69\n", []int{4}},
		{"a mean with too many digits to be one", people + "Average,173.40,69.00\n", nil},
		{"statistics", people + "Count,4,4\nMedian,172.5,66\nStd,7.26,12.47\nVariance,52.7,155.6\n", []int{4, 5, 6, 7}},
		{"a mean and a sum", people + "Average,173,275\n", []int{4}},
		{"a sum and a ratio", people + "Total:,692,2.52\n", []int{4}},
		{"a sum and an empty cell", people + "**TOTAL**,,275\n", []int{4}},
		{"margins of means", people + "All,173.0,68.75\n", []int{4}},
		{"a name in the second column", "g,n,a\nE,p,10\nE,q,25\nE,Total,35\nW,p,7\nW,q,9\nW,Total,16\n,Total,51\n", []int{2, 5, 6}},
		{"totals above their groups", "n,a\nTotal,51\nEast Total,35\np,10\nq,25\nWest Total,16\np,7\nq,9\n", []int{0, 1, 4}},
		{"a subtotal among dates", "on,a\n2024-01-01,10\n2024-01-02,25\nSubtotal,35\n2024-02-01,7\n", []int{2}},
		{"a short subtotal", "n,a,b\np,10,1\nq,25,2\nSubtotal,35\nr,7,3\n", []int{2}},
		{"rounded percentages", "n,a\np,33%\nq,33%\nr,33%\nTotal,100%\n", []int{3}},
		{"a currency in the total alone", "n,a\np,10\nq,25\nTotal,$35\nr,7\n", []int{2}},
		{"names that end in a colon", "n,a\np:,10\nq:,25\nr:,7\n", nil},
		{"Max is as old as the oldest", "n,age\nAnn,23\nBo,45\nCy,31\nMax,45\n", nil},
		{"statistics of one short column", "n,a\np,3\nq,5\nr,1\ns,4\nMin,1\nMax,5\nMean,3.25\n", []int{4, 5, 6}},
		{"a class that is once the mean", "n,a,b\nGood,8,9\nPoor,2,1\nAverage,5,5\nGood,9,8\nPoor,1,2\nAverage,5,6\n", nil},
		{"a sum and a weighted mean", "n,qty,price\np,2,9.99\nq,5,4.50\nr,1,20.00\nTotal,8,7.81\n", []int{3}},
		{"ranks", "n,a\n#1,10\n\n#2,25\n\n#3,7\n\n", []int{1, 3}},
		{"hashtags", "n,a,b,note\np,1,2,x\n#go,3,4\n##go,5,7,y\n#a,comment,with,commas\nq,2,9,z\nr,1,1,z\ns,8,1,z\nMean,3.33,4.00,\n", []int{3, 7}},
		{"a row that is commented out", "a,b\n1,2\n#3,4\n5,6\n7,9\n", []int{1}},
		{"repeated years", "land,2019,2020\np,1,2\nland,2019,2020\nq,3,5\n", []int{1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if short, got := outcome(t, c.content, Options{}); got.X == nil || !slices.Equal(got.Skipped, c.skipped) {
				t.Errorf("got %s, Skipped = %v, expected %v", short, got.Skipped, c.skipped)
			}
			if skipped := scanSkipped(t, write(t, c.content)); !slices.Equal(skipped, c.skipped) {
				t.Errorf("Scan skipped %v, expected %v", skipped, c.skipped)
			}
		})
	}
}

// scanSkipped returns what [Table.Skipped] would be by [Scan].
func scanSkipped(t *testing.T, path string) (skipped []int) {
	t.Helper()
	s, err := Scan(t.Context(), path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for rowCount, nonRows := 0, 0; ; rowCount++ {
		_, err := s.Next()
		for ; nonRows < s.NonRows; nonRows++ {
			skipped = append(skipped, rowCount+nonRows)
		}
		if errors.Is(err, io.EOF) {
			return skipped
		} else if err != nil {
			t.Fatal(err)
		}
	}
}

// Tables are shorter and longer than the sample. Rows named like summaries that are none stay.
func TestRandomSummaries(t *testing.T) {
	statistics := []struct {
		name    string
		compute func([]float64) float64
	}{
		{"Total", floats.Sum}, {"Min", floats.Min}, {"Max", floats.Max},
		{"Average", func(x []float64) float64 { return stat.Mean(x, nil) }},
		{"Std", func(x []float64) float64 { return stat.StdDev(x, nil) }},
	}
	keywordNames := []string{"Max", "Min", "Total", "All", "Average", "Total Wine", "Median", "Count", "Above Average"}
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 7))
		cols := 2 + random.IntN(3)
		all := make([][]float64, cols)
		lines := []string{"name," + strings.Join([]string{"a", "b", "c", "d"}[:cols], ",")}
		unused := random.Perm(len(keywordNames))
		var expected []int
		addSummary := func(name string, compute func([]float64) float64, first int) {
			expected = append(expected, len(lines)-1)
			for _, column := range all {
				name += fmt.Sprintf(",%.2f", compute(column[first:]))
			}
			lines = append(lines, name)
		}
		for group := range 1 + random.IntN(4) {
			first, size := len(all[0]), []int{4, 30, 700}[random.IntN(3)]
			for i := range size {
				line := fmt.Sprint("p", i)
				if random.IntN(size) == 0 && len(unused) > 0 {
					line, unused = keywordNames[unused[0]], unused[1:]
				}
				for j := range all {
					all[j] = append(all[j], math.Round(5000+1000*random.NormFloat64())/100)
					line += fmt.Sprintf(",%.2f", all[j][first+i])
				}
				lines = append(lines, line)
			}
			if seed%2 == 0 {
				addSummary(fmt.Sprintf("G%d Total", group), floats.Sum, first)
			}
		}
		for _, i := range random.Perm(len(statistics))[:random.IntN(4)] {
			addSummary(statistics[i].name, statistics[i].compute, 0)
		}
		content := strings.Join(lines, "\n") + "\n"
		if _, got := outcome(t, content, Options{}); !slices.Equal(got.Skipped, expected) {
			t.Errorf("seed %d: Skipped = %v, expected %v", seed, got.Skipped, expected)
		}
		if skipped := scanSkipped(t, write(t, content)); !slices.Equal(skipped, expected) {
			t.Errorf("seed %d: Scan skipped %v, expected %v", seed, skipped, expected)
		}
	}
}

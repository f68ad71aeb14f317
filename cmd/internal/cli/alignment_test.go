//go:build linux

package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/jobs/dbscan"
	"github.com/quarry/quarry/harness/jobs/kmeans"
	"github.com/quarry/quarry/harness/jobs/knn"
)

// noisyTable is a table, and the same table with records that are not rows.
type noisyTable struct {
	clean, noisy string
	isRow        []bool // for each record of noisy that gets a label
}

func newNoisyTable(seed uint64, rowCount int, hasHeader, oneColumn bool) noisyTable {
	random := rand.New(rand.NewPCG(seed, 11))
	var n noisyTable
	addNonRow := func(line string) {
		n.noisy += line + "\n"
		n.isRow = append(n.isRow, false)
	}
	header, units, noise := "name,x,y,kind", ",cm,kg,", []string{"", "  ", ",,,", "---,---,---,---", "=======", "# a comment", "#checked"}
	if oneColumn {
		header, units, noise = "x", "cm", []string{"", "  ", `""`, "-----", "# a comment", "NA"}
	}
	if hasHeader {
		n.clean = header + "\n"
		n.noisy = n.clean
		noise = append(noise, header)
		if random.IntN(2) == 0 {
			addNonRow(units)
		}
	}
	var sum, subtotal [2]float64
	for i, groupRows := 0, 0; i < rowCount; i++ {
		for random.IntN(6) == 0 {
			addNonRow(noise[random.IntN(len(noise))])
		}
		if !oneColumn && groupRows > 1 && random.IntN(10) == 0 {
			addNonRow(fmt.Sprintf("Subtotal,%.2f,%.2f,", subtotal[0], subtotal[1]))
			subtotal, groupRows = [2]float64{}, 0
		}
		class := random.IntN(3)
		row := [2]float64{float64(1000+2000*class+random.IntN(100)) / 100, float64(500+900*class+random.IntN(100)) / 100}
		line := fmt.Sprintf("%s,%.2f,%.2f,%c\n", []string{"Ann", "Bo", "#7", "\"two\nlines\""}[random.IntN(4)], row[0], row[1], 'a'+class)
		if oneColumn {
			line = fmt.Sprintf("%.2f\n", row[0])
		}
		n.clean += line
		n.noisy += line
		n.isRow = append(n.isRow, true)
		groupRows++
		for j, value := range row {
			sum[j] += value
			subtotal[j] += value
		}
	}
	footer := []string{"", fmt.Sprintf("Total,%.2f,%.2f,", sum[0], sum[1]), ",,,", "Source: a survey"}
	if oneColumn {
		footer = []string{"", "Source: a survey"}
	}
	for _, line := range footer {
		addNonRow(line)
	}
	n.noisy += strings.Repeat("\n", random.IntN(3))
	return n
}

// alignLabels returns the label file of the noisy table, given that of the clean one.
func (n noisyTable) alignLabels(clean string) string {
	aligned, rest, _ := strings.Cut(clean, "\n")
	for _, isRow := range n.isRow {
		label := "NA"
		if isRow {
			label, rest, _ = strings.Cut(rest, "\n")
		}
		aligned += "\n" + label
	}
	return aligned + "\n"
}

func TestLabelsLineUpWithTheInput(t *testing.T) {
	for seed := range uint64(8) {
		hasHeader, oneColumn, rowCount := seed&1 == 0, seed&2 != 0, []int{40, 1200}[seed>>2&1]
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			n := newNoisyTable(seed, rowCount, hasHeader, oneColumn)
			directory := newFolder(t, map[string]string{"clean.csv": n.clean, "noisy.csv": n.noisy})
			commands := []string{"kmeans IN --k 3 --save m", "predict m IN", "dbscan IN --eps 1", "stream IN --eps 1"}
			if !oneColumn {
				commands = append(commands, "knn --train IN", "knn --train clean.csv --test IN")
			}
			for _, command := range commands {
				script := func(input string) string { return "quarry " + strings.Replace(command, "IN", input, 1) + " --labels -" }
				expected := n.alignLabels(directory.run(t, script("clean.csv")).stdout)
				for _, script := range []string{script("noisy.csv"), "cat noisy.csv | " + script("-")} {
					if got := directory.run(t, script); got.stdout != expected {
						t.Errorf("expected %d lines, got %d: %v", strings.Count(expected, "\n"), strings.Count(got.stdout, "\n"), got)
					}
				}
			}
		})
	}
}

func TestLabelsLineUpOnACluster(t *testing.T) {
	for seed := range uint64(8) {
		oneColumn := seed&2 != 0
		n := newNoisyTable(seed, []int{40, 1200}[seed>>2&1], seed&1 == 0, oneColumn)
		directory := t.TempDir()
		path, labelPath := filepath.Join(directory, "in.csv"), filepath.Join(directory, "labels.csv")
		on, rangeBytes := engine.Options{Engine: enginetest.Remote{}}, int64(len(n.noisy)/5)
		jobs := map[string]func() output.Labels{
			"kmeans": func() output.Labels {
				var cfg kmeans.Config
				cfg.Options, cfg.K, cfg.Table.RangeBytes = on, 3, rangeBytes
				result, err := kmeans.Run(t.Context(), path, cfg)
				mustDo(t, err)
				return result.Labels
			},
			"dbscan": func() output.Labels {
				var cfg dbscan.Config
				cfg.Options, cfg.Eps, cfg.Table.RangeBytes = on, 1, rangeBytes
				result, err := dbscan.Run(t.Context(), path, cfg)
				mustDo(t, err)
				return result.Labels
			},
			"knn": func() output.Labels {
				var cfg knn.Config
				cfg.Options, cfg.Table.RangeBytes = on, rangeBytes
				result, err := knn.Run(t.Context(), path, "", cfg)
				mustDo(t, err)
				return result.Labels
			},
		}
		if oneColumn {
			delete(jobs, "knn")
		}
		for name, runJob := range jobs {
			readLabels := func(content string) string {
				mustDo(t, os.WriteFile(path, []byte(content), 0o600))
				mustDo(t, runJob().Save(t.Context(), on, labelPath))
				labels, err := os.ReadFile(labelPath)
				mustDo(t, err)
				return string(labels)
			}
			if got, expected := readLabels(n.noisy), n.alignLabels(readLabels(n.clean)); got != expected {
				t.Errorf("%s, seed %d: got %.200q, expected %.200q", name, seed, got, expected)
			}
		}
	}
}

package chart_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/quarry/quarry/harness/chart"
)

func Example() {
	figure := chart.New("Two clusters", chart.Panel{
		Kind:   chart.Scatter,
		X:      chart.Axis{Column: "width", Unit: "cm"},
		Y:      chart.Axis{Column: "mass", Unit: "g"},
		Series: "cluster",
	})
	// Save(path, data) would write a file.
	svg, err := figure.Render(chart.SVG, chart.Data{
		"width":   []float64{1, 1.2, 5, 5.1, 9},
		"mass":    []float64{10, 11, 40, 42, 3},
		"cluster": []int{0, 0, 1, 1, -1},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bytes.Contains(svg, []byte("width (cm)")), bytes.Contains(svg, []byte("noise")))
	// Output: true true
}

package visitors

import (
	"fmt"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
)

// Plot draws each cluster's shares of the traffic and its typical visit, in the
// format of path's extension.
func (r *Result) Plot(path string) error {
	var names []string
	var visits, requests, pages, errors []float64
	for _, c := range r.Clusters {
		names, pages = append(names, fmt.Sprintf("%d  %s", c.Label, c.Name)), append(pages, c.Pages)
		visits, requests, errors = append(visits, 100*c.VisitShare), append(requests, 100*c.RequestShare), append(errors, 100*c.ErrorRate)
	}
	bars := func(title, column, label, unit string) chart.Panel {
		return chart.Panel{Kind: chart.HorizontalBars, Title: title, X: chart.Axis{Column: "cluster"}, Y: chart.Axis{Column: column, Label: label, Unit: unit}}
	}
	return chart.New(fmt.Sprintf("%s in %s", output.Plural(r.VisitCount, "visit"), output.Plural(r.K, "cluster")),
		bars("Who comes", "visits", "share of visits", "%"),
		bars("Who makes the load", "requests", "share of requests", "%"),
		bars("How much they read", "pages", "pages in the median visit", ""),
		bars("How often they fail", "errors", "requests with an error", "%"),
	).Save(path, chart.Data{"cluster": names, "visits": visits, "requests": requests, "pages": pages, "errors": errors})
}

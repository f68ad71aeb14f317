package report

import (
	"bytes"
	"embed"
	"encoding/base64"
	htmltemplate "html/template"
	"strings"
	"text/template"

	"github.com/yuin/goldmark"

	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

//go:embed templates
var templates embed.FS

// page is what the templates see.
type page struct {
	Scores   []score
	Sections []section
}

// signature is in every page that this package writes.
const signature = "Written by quarry report"

const (
	claimsFile = "claims.csv"
	readmeFile = "README.md"
)

// summaryFiles lists the files that [summary] returns.
var summaryFiles = []string{claimsFile, readmeFile, Page}

func newClaimsTable() *results.Table {
	return results.New("claims", "", results.Text("paper"), results.Text("claim"),
		results.Text("published"), results.Text("measured"), results.Text("verdict"))
}

// summary returns the files that cover all the papers.
func summary(sections []section) (results.Files, error) {
	claims := newClaimsTable()
	for _, s := range sections {
		for _, f := range s.Findings {
			claims.Add(s.Paper.Name, f.Text, f.Published, f.Measured, f.Verdict)
		}
	}
	content := page{scores(sections), sections}

	var html, markdown bytes.Buffer
	err := htmltemplate.Must(htmltemplate.New("report.html").Funcs(htmltemplate.FuncMap{
		"qualifier": qualifier, "prose": prose, "image": image, "flow": drawFlow, "signature": func() string { return signature },
		"table": func(t *results.Table) htmltemplate.HTML { return htmltemplate.HTML(t.HTML()) },
		"class": func(v experiment.Verdict) string { return strings.ReplaceAll(string(v), " ", "-") },
	}).ParseFS(templates, "templates/report.*")).Execute(&html, content)
	if err != nil {
		return nil, err
	}
	err = template.Must(template.New("README.md.tmpl").Funcs(template.FuncMap{
		"qualifier": qualifier, "text": results.EscapeMarkdown, "diagram": diagram, "trim": strings.TrimSpace,
		"signature": func() string { return signature },
	}).ParseFS(templates, "templates/README.md.tmpl")).Execute(&markdown, content)
	if err != nil {
		return nil, err
	}
	return results.Files{claimsFile: claims.CSV(), Page: html.Bytes(), readmeFile: markdown.Bytes()}, nil
}

// prose renders Markdown. Goldmark drops raw HTML and dangerous links.
func prose(markdown string) (htmltemplate.HTML, error) {
	var html strings.Builder
	err := goldmark.Convert([]byte(markdown), &html)
	return htmltemplate.HTML(html.String()), err
}

// largestSVG is the size in bytes above which a figure, one of many points, is lighter as pixels.
const largestSVG = 300_000

// image returns the table's chart as a URL that holds it.
func image(t *results.Table, narrow bool) (htmltemplate.URL, error) {
	table, figure := *t, *t.Chart
	table.Chart, figure.Narrow = &figure, narrow
	svg, err := table.Render(chart.SVG)
	kind, content := "svg+xml", svg
	if len(svg) > largestSVG {
		kind = "png"
		content, err = table.Render(chart.PNG)
	}
	return htmltemplate.URL("data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(content)), err
}

func diagram(mermaid string) string { return "```mermaid\n" + strings.TrimSpace(mermaid) + "\n```" }

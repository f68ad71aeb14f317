package report

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/quarry/quarry/harness/chart"
	"github.com/quarry/quarry/harness/experiment"
	"github.com/quarry/quarry/harness/results"
)

// draw adds the files that are made from the tables, and the paper's diagrams.
func draw(ctx context.Context, files results.Files, paper *experiment.Paper, tables results.Set, options Options) error {
	drawn := make([]results.Files, len(tables))
	err := experiment.Parallel(ctx, len(tables), func(i int) (err error) {
		drawn[i], err = views(tables[i], options)
		return err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", paper.Name, err)
	}
	for _, more := range drawn {
		maps.Copy(files, more)
	}
	for _, item := range paper.Index {
		if item.Mermaid != "" && tables.Get(item.Name) == nil {
			files[item.Name+".md"] = fmt.Appendf(nil, "**%s**\n\n%s\n", results.EscapeMarkdown(item.Title), diagram(item.Mermaid))
		}
	}
	return nil
}

// views returns the files that show one table.
func views(t *results.Table, options Options) (results.Files, error) {
	files, formats := results.Files{}, []chart.Format{chart.SVG, chart.PNG}
	if options.LaTeX {
		files[t.Name+".tex"], formats = latex(t), append(formats, chart.PDF)
	}
	if hasPage(t) {
		files[t.Name+".md"] = tablePage(t)
	}
	if t.Chart == nil {
		return files, nil
	}
	for _, format := range formats {
		image, err := t.Render(format)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		files[t.Name+"."+string(format)] = image
	}
	return files, nil
}

// hasPage reports whether the table is also written as Markdown.
func hasPage(t *results.Table) bool { return t.Chart == nil || strings.HasPrefix(t.Name, "table") }

// tablePage returns the content of NAME.md.
func tablePage(t *results.Table) []byte {
	var page []byte
	paragraph := func(format, text string) {
		if text != "" {
			page = fmt.Appendf(page, format, results.EscapeMarkdown(text))
		}
	}
	paragraph("**%s**\n\n", t.Title)
	paragraph("> %s\n\n", t.Provenance.Warning())
	page = append(page, t.Markdown()...)
	paragraph("\n%s\n", t.Note)
	return page
}

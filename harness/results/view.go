package results

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/chart"
)

// Draw sets the table's chart to these panels, and returns the table.
func (t *Table) Draw(panels ...chart.Panel) *Table {
	t.Chart = chart.New("", panels...)
	return t
}

// Render draws the table's chart, with the table's title, units and warning.
func (t *Table) Render(format chart.Format) ([]byte, error) {
	if t.Chart == nil {
		return nil, fmt.Errorf("table %s has no chart", t.Name)
	}
	data, units := chart.Data{}, map[string]string{}
	for _, column := range t.Columns {
		units[column.Name] = column.Unit
		if column.Kind == KindText {
			data[column.Name] = t.Texts(column.Name)
		} else {
			data[column.Name] = t.Floats(column.Name)
		}
	}
	c := *t.Chart
	c.Title = cmp.Or(c.Title, t.Title)
	c.Warning = cmp.Or(t.Provenance.Warning(), c.Warning)
	c.Panels = slices.Clone(c.Panels)
	for i := range c.Panels {
		p := &c.Panels[i]
		p.X.Unit = cmp.Or(p.X.Unit, units[p.X.Column])
		for _, column := range append([]string{p.Y.Column}, p.Columns...) {
			p.Y.Unit = cmp.Or(p.Y.Unit, units[column])
		}
	}
	return c.Render(format, data)
}

// Plot draws the table's chart into a .svg, .png or .pdf file.
func (t *Table) Plot(path string) error {
	format, err := chart.FormatOf(path)
	if err != nil {
		return err
	}
	image, err := t.Render(format)
	if err != nil {
		return err
	}
	return output.WriteBytes(path, image)
}

// DataFrame returns the table as a gota DataFrame, with each column's type
// stated, so that "007" and "NA" stay text. Gota itself treats the text "NaN" as missing.
func (t *Table) DataFrame() dataframe.DataFrame {
	types := map[Kind]series.Type{KindText: series.String, KindInt: series.Int, KindFloat: series.Float}
	columns := make([]series.Series, len(t.Columns))
	for j, column := range t.Columns {
		values := make([]any, len(t.rows))
		for i, row := range t.rows {
			values[i] = row[j]
			if v, ok := row[j].(int64); ok {
				values[i] = int(v)
			}
		}
		columns[j] = series.New(values, types[column.Kind], column.Name)
	}
	return dataframe.New(columns...)
}

// FromDataFrame returns a gota DataFrame as a table.
func FromDataFrame(name string, frame dataframe.DataFrame) (*Table, error) {
	if frame.Err != nil {
		return nil, frame.Err
	}
	t := New(name, "")
	kinds := map[series.Type]Kind{series.Int: KindInt, series.Float: KindFloat}
	for j, of := range frame.Types() {
		t.Columns = append(t.Columns, Column{Name: frame.Names()[j], Kind: cmp.Or(kinds[of], KindText)})
	}
	row := make([]any, frame.Ncol())
	for i := range frame.Nrow() {
		for j := range row {
			row[j] = frame.Elem(i, j).Val()
		}
		t.Add(row...)
	}
	return t, nil
}

// Rounded returns the header, with units, and then the rows as people read
// them: numbers to four significant digits, and no control characters.
func (t *Table) Rounded() [][]string {
	lines := make([][]string, 1+len(t.rows))
	for _, column := range t.Columns {
		heading := strings.ReplaceAll(column.Name, "_", " ")
		if column.Unit != "" {
			heading += " (" + column.Unit + ")"
		}
		lines[0] = append(lines[0], output.Printable(heading))
	}
	for i, row := range t.rows {
		for _, cell := range row {
			text := ""
			switch v := cell.(type) {
			case string:
				text = output.Printable(v)
			case int64:
				text = output.Count(v)
			case float64:
				text = chart.Number(v, 4)
			}
			lines[i+1] = append(lines[i+1], text)
		}
	}
	return lines
}

// String returns the table in aligned columns, for a terminal.
func (t *Table) String() string {
	lines := t.Rounded()
	table := output.NewTable(lines[0]...)
	for _, line := range lines[1:] {
		table.Add(line...)
	}
	if warning := t.Provenance.Warning(); warning != "" {
		return output.Printable(warning) + "\n" + table.String()
	}
	return table.String()
}

// Markdown returns the rounded header and rows as a Markdown table.
func (t *Table) Markdown() string {
	var b strings.Builder
	for i, line := range t.Rounded() {
		for _, cell := range line {
			b.WriteString("| " + EscapeMarkdown(cell) + " ")
		}
		b.WriteString("|\n")
		if i > 0 {
			continue
		}
		for _, column := range t.Columns {
			b.WriteString(column.aligned("|---", "|--:"))
		}
		b.WriteString("|\n")
	}
	return b.String()
}

// HTML returns the rounded header and rows as a table element.
func (t *Table) HTML() string {
	var b strings.Builder
	for i, line := range t.Rounded() {
		start, tag, end := "<tr>", "td", "</tr>\n"
		if i == 0 {
			start, tag, end = "<table>\n<thead><tr>", "th", "</tr></thead>\n<tbody>\n"
		}
		b.WriteString(start)
		for j, cell := range line {
			fmt.Fprintf(&b, `<%s style="text-align:%s">%s</%[1]s>`, tag, t.Columns[j].aligned("left", "right"), html.EscapeString(cell))
		}
		b.WriteString(end)
	}
	return b.String() + "</tbody>\n</table>"
}

func (c Column) aligned(text, number string) string {
	if c.Kind == KindText {
		return text
	}
	return number
}

// EscapeMarkdown returns text as one line that Markdown shows as it is.
func EscapeMarkdown(text string) string {
	var b strings.Builder
	for _, r := range output.Printable(text) {
		if strings.ContainsRune("\\`*_[]<>|&~$#", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

package catalog

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Export writes the named set, or its stand-in, as a file that the jobs read: a log
// as its lines, and a table as CSV with the columns x1, x2 and so on, and class.
func (c Catalog) Export(ctx context.Context, name string, w io.Writer) (Origin, error) {
	set, err := Lookup(name)
	if err != nil {
		return Origin{}, err
	}
	switch set.format.(type) {
	case format[AccessLog]:
		log, err := c.AccessLog(ctx, name)
		if err != nil {
			return Origin{}, err
		}
		_, err = w.Write(log.Text)
		return log.Origin, err
	case format[SystemLog]:
		log, err := c.SystemLog(ctx, name)
		if err != nil {
			return Origin{}, err
		}
		_, err = fmt.Fprintln(w, strings.Join(log.Lines, "\n"))
		return log.Origin, err
	}
	table, err := c.Table(ctx, name)
	if err != nil {
		return Origin{}, err
	}
	return table.Origin, table.writeCSV(w)
}

func (t *Table) writeCSV(w io.Writer) error {
	_, features := t.X.Dims()
	cells := make([]string, features+1)
	for j := range features {
		cells[j] = fmt.Sprint("x", j+1)
	}
	cells[features] = "class"
	out := csv.NewWriter(w)
	_ = out.Write(cells) // Error reports it below.
	for i, label := range t.Labels {
		for j, value := range t.X.RawRowView(i) {
			cells[j] = strconv.FormatFloat(value, 'g', -1, 64)
		}
		cells[features] = t.Classes[label]
		_ = out.Write(cells)
	}
	out.Flush()
	return out.Error()
}

package table

import (
	"math"
	"slices"

	"github.com/quarry/quarry/algos/rows"
)

// cut says which columns and rows of a parsed table to use.
type cut struct {
	Slots []int
	// NoLabel lists the labels that mean no label.
	NoLabel    []string
	NeedsLabel bool
}

// keepComplete cuts x, in place, down to the given columns and the rows that
// have all their values.
func (t *Table) keepComplete(x rows.Block, c cut) rows.Block {
	var incomplete []int
	for i := range x.Len() {
		if t.Labels != nil && slices.Contains(c.NoLabel, t.Labels[i]) {
			t.Labels[i] = ""
		}
		complete := (!c.NeedsLabel || t.Labels[i] != "") && (t.Times == nil || !t.Times[i].IsZero())
		from, to := x.Row(i), x.Data[(i-len(incomplete))*len(c.Slots):]
		for j, slot := range c.Slots {
			to[j] = from[slot]
			complete = complete && !math.IsNaN(to[j])
		}
		if !complete {
			incomplete = append(incomplete, i)
		}
	}
	t.markSkipped(incomplete)
	return rows.Block{Cols: len(c.Slots), Data: x.Data}.Slice(0, x.Len()-len(incomplete))
}

// removeRows moves the rows of x at the ascending indices to Skipped, in place.
func (t *Table) removeRows(x rows.Block, indices []int) rows.Block {
	t.markSkipped(indices)
	x.Data = deleteRows(x.Data, x.Cols, indices)
	return x
}

// markSkipped adds the rows at the ascending indices to Skipped, and deletes their labels and times.
func (t *Table) markSkipped(indices []int) {
	var merged []int
	above := 0 // skipped records above the row
	for _, i := range indices {
		for ; above < len(t.Skipped) && t.Skipped[above] <= i+above; above++ {
			merged = append(merged, t.Skipped[above])
		}
		merged = append(merged, i+above)
	}
	t.Skipped = append(merged, t.Skipped[above:]...)
	t.Labels = deleteRows(t.Labels, 1, indices)
	t.Times = deleteRows(t.Times, 1, indices)
}

// deleteRows deletes, in place, the rows of cols elements at the ascending indices.
func deleteRows[T any](data []T, cols int, indices []int) []T {
	if len(data) == 0 || len(indices) == 0 {
		return data
	}
	length := indices[0] * cols
	for k, i := range indices {
		end := len(data)
		if k+1 < len(indices) {
			end = indices[k+1] * cols
		}
		length += copy(data[length:], data[(i+1)*cols:end])
	}
	return data[:length]
}

// appendSkipped adds count records to Skipped, below rowCount rows and those skipped so far.
func (t *Table) appendSkipped(rowCount, count int) {
	for range count {
		t.Skipped = append(t.Skipped, rowCount+len(t.Skipped))
	}
}

// countRecords returns the number of records in text.
func (d dialect) countRecords(text string) (count int) {
	var fields []string
	for ; text != ""; count++ {
		fields, text = d.split(fields, text)
	}
	return count
}

package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// headerSearch finds where the titles end and the rows begin.
type headerSearch struct {
	dialect
	records []record
	width   int
	kinds   []kind // of the columns, judged by the records that hold any number or date
}

func newHeaderSearch(records []record, d dialect, width int) headerSearch {
	h := headerSearch{dialect: d, records: records, width: width}
	const enough = 100
	var rows []record
	for _, r := range records[:min(enough, len(records))] {
		if len(r.fields) == h.width && slices.ContainsFunc(r.fields, func(cell string) bool { return kindOf(cell).typed() }) {
			rows = append(rows, r)
		}
	}
	if 4*len(rows) < min(enough, len(records))-maxTitles {
		rows = nil
	}
	if len(rows) > 1 {
		rows = rows[1:]
	}
	h.kinds = make([]kind, h.width)
	for j := range h.kinds {
		h.kinds[j], _ = columnKind(rows, j)
	}
	return h
}

// maxTitles is how many records may stand above the header.
const maxTitles = 50

// find returns the indices of the header, or -1, and of the first row.
func (h headerSearch) find(want string) (header, first int) {
	start := h.afterDetails()
	first = start
	var candidates []int
	for ; first < min(len(h.records), start+maxTitles); first++ {
		r := h.records[first]
		if len(candidates) > 0 && !h.hasTypes() {
			break
		}
		if h.spans(r) && h.namesColumns(first) && want != "no" {
			candidates = append(candidates, first)
		} else if len(candidates) > 0 || !h.isTitle(r) && !h.isTitleWithNumber(first) {
			break
		}
	}
	if len(candidates) > 0 {
		header = h.best(candidates)
		return header, h.afterSubheadings(header, candidates)
	}
	// With no header below it, what has numbers may be a faulty row, not a title.
	for i, r := range h.records[:first] {
		if fitting, _ := h.fit(r); fitting > 0 {
			first = i
			break
		}
	}
	switch {
	case first > 0 && want != "no" && h.isUnevenHeader(first-1):
		return first - 1, first
	case want == "yes" && first < len(h.records):
		return first, first + 1
	}
	return -1, first
}

// findHeadedWidth returns the width of names that stand right above a row of their own
// width, or 0, given what find returned. If no header has the usual width, those names are
// the header, and the rows of the usual width are the faulty ones.
func (h headerSearch) findHeadedWidth(header, first int) int {
	if header >= 0 && h.spans(h.records[header]) {
		return 0
	}
	for i, r := range h.records[:min(first+1, len(h.records)-1)] {
		below := h.records[i+1]
		if len(r.fields) != h.width && len(r.filled()) > 1 && typedShare(r.fields) == 0 && !isDetail(r) &&
			len(below.fields) == len(r.fields) && typedShare(below.fields) > 0 {
			return len(r.fields)
		}
	}
	return 0
}

// afterSubheadings returns the index of the first row below the header: after a
// row of units, and after the further levels of names that loggers and pandas
// write with an empty first cell.
func (h headerSearch) afterSubheadings(header int, candidates []int) int {
	first := header + 1
	for slices.Contains(candidates, first) && (first == header+1 && isUnits(h.records[first]) || h.records[first].fields[0] == "") {
		first++
	}
	if first == len(h.records) {
		return first
	}
	next := h.records[first]
	namesIndex := first > header+1 && h.records[header].fields[0] == "" && next.width() == 1
	if namesIndex || first == header+1 && isNoUnits(next) {
		first++
	}
	return first
}

func (h headerSearch) hasTypes() bool { return slices.ContainsFunc(h.kinds, kind.typed) }

// afterDetails skips a block of "name, value" lines that a blank line parts from
// a header. In a narrow table they would pass for rows.
func (h headerSearch) afterDetails() int {
	for i, r := range h.records[:min(len(h.records), maxTitles)] {
		if i == 1 && r.afterBlank && isUnits(r) && h.spans(h.records[0]) && !isDetail(h.records[0]) {
			break
		}
		if i > 0 && r.afterBlank && h.hasTypes() && h.spans(r) && h.namesColumns(i) && r.text != h.records[0].text && i+1 < len(h.records) {
			return i
		}
		fitting, unfitting := h.fit(r)
		isRow := fitting > 0 && unfitting == 0 && !isDetail(r) && r.width() >= h.usedWidth()
		if isRow || len(r.filled()) > 2 || kindOf(r.fields[0]) != kindText {
			break
		}
	}
	return 0
}

// isDetail reports whether r opens as the details of an export do.
func isDetail(r record) bool {
	return strings.Contains(r.fields[0], ":") ||
		nameOf(r.fields[0]).has("author created exported generated printed report rows records version period")
}

// spans reports whether r is as wide as the rows, but for empty fields, and is
// more than a title padded with separators.
func (h headerSearch) spans(r record) bool {
	used := h.usedWidth()
	if len(r.fields) < used || r.width() > h.width {
		return false
	}
	return used == 1 || r.width() > 1
}

// usedWidth is the width of the rows without the empty columns at their end.
func (h headerSearch) usedWidth() int {
	used := h.width
	for typed := h.hasTypes(); typed && h.kinds[used-1] == kindMissing; {
		used--
	}
	return used
}

// isTitle reports whether r cannot be a whole row.
func (h headerSearch) isTitle(r record) bool {
	fitting, _ := h.fit(r)
	sparse := 2*len(r.filled()) <= h.width && kindOf(r.filled()[0]) == kindText && (h.hasTypes() || r.width() == 1)
	return len(r.fields) != h.width || sparse && (fitting == 0 || r.width() <= 2)
}

// isTitleWithNumber reports whether record i, such as "Sales, 2024", is neither a
// row nor names, and stands right above names.
func (h headerSearch) isTitleWithNumber(i int) bool {
	if _, unfitting := h.fit(h.records[i]); unfitting == 0 || i+1 == len(h.records) {
		return false
	}
	fitting, unfitting := h.fit(h.records[i+1])
	return fitting == 0 && unfitting > 1
}

// fit counts r's cells that are, and that are not, of their column's type.
func (h headerSearch) fit(r record) (fitting, unfitting int) {
	for j, usual := range h.kinds {
		if k := kindOf(r.cell(j)); usual.typed() && k == usual {
			fitting++
		} else if usual.typed() && k != kindMissing {
			unfitting++
		}
	}
	return fitting, unfitting
}

// namesColumns reports whether record i reads as names rather than as values.
func (h headerSearch) namesColumns(i int) bool {
	r, below := h.records[i], h.records[i+1:]
	if !h.hasTypes() {
		recurs := func(other record) bool {
			for j, cell := range r.fields {
				if cell != "" && cell == other.cell(j) {
					return true
				}
			}
			return false
		}
		return !slices.ContainsFunc(below, recurs)
	}
	fitting, unfitting := h.fit(r)
	return unfitting > fitting || fitting > 0 && len(below) > 0 && numbersAreNames(r, below, unfitting > 0)
}

// numbersAreNames reports whether the numbers in r are headings, such as years
// or pandas' 0, 1, 2, over rows of another look.
func numbersAreNames(r record, below []record, hasName bool) bool {
	numbers, columns := wholeNumbers(r)
	if len(numbers) == 0 {
		return false
	}
	years := isYear(numbers[0]) && isYear(numbers[len(numbers)-1]) && slices.IsSorted(numbers)
	allDecimal := true
	for _, row := range below {
		if row.text == r.text && kindOf(r.fields[0]) == kindText { // the header again
			continue
		}
		for _, j := range columns {
			value, ok := anyNumber(row.cell(j))
			years = years && (!isYear(value) || value != math.Trunc(value))
			allDecimal = allDecimal && (!ok || strings.ContainsAny(row.cell(j), ".,e"))
		}
	}
	if years && (hasName || len(numbers) > 1 && numbers[0] < numbers[1]) {
		return true
	}
	fromZero := numbers[0] == 0 && (len(numbers) == 1 || numbers[1] == 1)
	if fromZero && r.fields[0] == "" && below[0].fields[0] != "" {
		return true
	}
	// A scale, such as wavelengths, over named samples.
	if allDecimal && len(numbers) >= 3 && len(below) >= 10 && slices.IsSorted(numbers) && numbers[0] < numbers[1] && kindOf(r.fields[0]) == kindText {
		return true
	}
	if next, _ := wholeNumbers(below[0]); !evenlySpaced(numbers) || evenlySpaced(next) && len(next) == len(numbers) && len(next) > 2 {
		return false
	}
	return hasName ||
		fromZero && allDecimal && (len(numbers) >= 3 || len(below) >= 10) ||
		len(numbers) >= 5 && (fromZero || allDecimal || kindOf(r.fields[0]) == kindText)
}

// wholeNumbers returns r's numbers and their columns, if all are plain digits.
func wholeNumbers(r record) (numbers []float64, columns []int) {
	for j, cell := range r.fields {
		if value, ok := anyNumber(cell); ok && !isDigits(cell) {
			return nil, nil
		} else if ok {
			numbers, columns = append(numbers, value), append(columns, j)
		}
	}
	return numbers, columns
}

func evenlySpaced(numbers []float64) bool {
	for i := 2; i < len(numbers); i++ {
		if numbers[i]-numbers[i-1] != numbers[1]-numbers[0] {
			return false
		}
	}
	return len(numbers) > 1 && numbers[1] > numbers[0]
}

// best picks the header among titles, group names, names and units: the one with
// the most different cells. On a tie the later may be a faulty row, so it wins
// only if the earlier is set apart or reads as a title.
func (h headerSearch) best(candidates []int) int {
	best, most := candidates[0], 0
	for _, i := range candidates {
		distinct := len(slices.Compact(slices.Sorted(slices.Values(h.records[i].filled()))))
		above := h.records[best]
		prose := h.width == 1 && strings.Contains(above.text, " ") ||
			strings.Contains(above.text, ", ") && !strings.Contains(h.records[i].text, ", ") ||
			typedShare(above.fields) > 0 && typedShare(h.records[i].fields) == 0
		titled := h.records[i].afterBlank || isDetail(above) || prose
		if distinct > most || distinct == most && titled && !isUnits(h.records[i]) && h.records[i].text != above.text {
			best, most = i, distinct
		}
	}
	return best
}

func isUnits(r record) bool {
	units := strings.Fields("- % unit units mm cm m km in ft mg g kg lb ms s sec min h days years ml l " +
		"°c °f k v w kw kwh hz pa ppm $ € £ usd eur gbp cny pcs count text string int integer float number numeric double")
	return slices.ContainsFunc(r.fields, func(cell string) bool {
		return strings.IndexAny(cell, "([") == 0 || strings.Contains(cell, "/") || slices.Contains(units, strings.ToLower(cell))
	})
}

// isNoUnits reports whether r is a row of units that are all "-" or empty.
func isNoUnits(r record) bool {
	return slices.Contains(r.fields, "") && strings.Trim(strings.Join(r.fields, ""), "-") == ""
}

// isUnevenHeader reports whether record i is names right above rows of another
// width.
func (h headerSearch) isUnevenHeader(i int) bool {
	r := h.records[i]
	if len(r.filled()) < 2 || typedShare(r.fields) > 0 || i+1 < len(h.records) && h.records[i+1].afterBlank {
		return false
	}
	return !h.aligned() || r.width() == h.width-1
}

// columnNames returns a name for each of width columns: the header's, made
// unique, or else "column N".
func columnNames(header []string, width int) []string {
	names, seen := make([]string, width), make(map[string]int)
	for j := range names {
		name := fmt.Sprintf("column %d", j+1)
		if j < len(header) && header[j] != "" {
			name = cleanText(strings.Join(strings.Fields(header[j]), " "))
		}
		names[j] = name
		for seen[names[j]] > 0 {
			seen[name]++
			names[j] = fmt.Sprintf("%s (%d)", name, seen[name])
		}
		seen[names[j]]++
	}
	return names
}

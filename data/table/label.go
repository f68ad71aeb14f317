package table

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/quarry/quarry/data/output"
)

// placeholders are the labels that may stand for no label. Words such as "none" and signs
// such as "-" are always classes.
var placeholders = [...]string{"NA", "N/A", "n/a", "NULL", "?", "#N/A", "<NA>", "NaN", "nan"}

// commonPlaceholders counts the leading placeholders, which people also give to classes.
const commonPlaceholders = 4

// rowLabel returns the last row's label, or "" if it has none. Until the classes are
// resolved, a placeholder is returned as it is.
func (p *parser) rowLabel(line int) string {
	label, seen := p.labels[p.labelCell]
	if !seen {
		label = parsedLabel{cleanText(p.labelCell), slices.Index(placeholders[:], p.labelCell)}
		if label.placeholder >= 0 && p.resolved && !slices.Contains(p.classes, label.text) {
			label = parsedLabel{"", -1}
		}
		const maxCached = 1 << 16
		if len(p.labels) < maxCached {
			p.labels[strings.Clone(p.labelCell)] = label
		}
	}
	if label.placeholder >= 0 {
		p.found.Placeholders[label.placeholder].add(line, "")
	}
	if label.text == "" && p.needsLabel {
		p.found.NoLabel.add(line, "")
	}
	return label.text
}

type parsedLabel struct {
	text        string
	placeholder int // its index in placeholders, or -1
}

// resolveClasses decides which of the placeholders that p found are classes, and returns
// the labels that mean no label. countLabels is called only if there are any.
func (p *parser) resolveClasses(countLabels func() []LabelCount) (missing []string) {
	missing = []string{""}
	if p.resolved || p.found.Placeholders == [len(placeholders)]lineCounter{} {
		return missing
	}
	counts := countLabels()
	for i, found := range p.found.Placeholders {
		switch {
		case found.Count == 0:
		case p.isClass(i, found.Count, counts):
			p.classes = append(p.classes, placeholders[i])
			p.notef(found.Line, "took %s in column %s for a class, in %s; leave the cell empty for no label",
				quote(placeholders[i]), quote(p.columns[p.label].name), output.Plural(found.Count, "row"))
		default:
			missing = append(missing, placeholders[i])
			if p.needsLabel {
				p.found.NoLabel.merge(found)
			}
		}
	}
	return missing
}

// isClass reports whether a placeholder, which rowCount rows have, is a class. It is one
// among labels of its own form, as NA is among EU and APAC. It is none among numbers or truth
// values, or if number columns have it for a missing value. Otherwise it must be about as
// frequent as a class, or the column must also have empty cells.
func (p *parser) isClass(index, rowCount int, counts []LabelCount) bool {
	placeholder := placeholders[index]
	others := make(map[labelForm]int)
	classCount, minRows, hasEmpty := 0, 0, false
	for _, count := range counts {
		hasEmpty = hasEmpty || count.Label == ""
		if count.Label == "" || slices.Contains(placeholders[:], count.Label) {
			continue
		}
		others[formOf(count.Label)]++
		if classCount++; classCount == 1 || count.Rows < minRows {
			minRows = count.Rows
		}
	}
	isUsual := func(form labelForm) bool {
		return others[form] > 0 && others[form] == slices.Max(slices.Collect(maps.Values(others)))
	}
	switch form := formOf(placeholder); {
	case form != formText && isUsual(form):
		return true
	case index >= commonPlaceholders || classCount == 0 || isUsual(formValue) || p.marksMissingNumbers(placeholder):
		return false
	}
	return hasEmpty || rowCount > 1 && 2*rowCount >= minRows
}

// marksMissingNumbers reports whether a number column of the sample has the cell.
func (p *parser) marksMissingNumbers(cell string) bool {
	return slices.ContainsFunc(p.sample, func(r record) bool {
		return slices.ContainsFunc(p.numeric, func(j int) bool { return r.cell(j) == cell })
	})
}

// labelForm is how a label is written.
type labelForm uint8

const (
	formText        labelForm = iota
	formValue                 // a number or a truth value
	formCode                  // two to five capitals
	formPunctuation           // one punctuation mark
)

func formOf(label string) labelForm {
	switch {
	case isNumber(label) || strings.EqualFold(label, "true") || strings.EqualFold(label, "false"):
		return formValue
	case len(label) >= 2 && len(label) <= 5 && isLetters(label) && label == strings.ToUpper(label):
		return formCode
	case len(label) == 1 && unicode.IsPunct(rune(label[0])) && label != "-":
		return formPunctuation
	}
	return formText
}

func countLabels(labels []string) []LabelCount {
	var counter labelCounter
	for _, label := range labels {
		counter.add(label, 1)
	}
	return counter.counts
}

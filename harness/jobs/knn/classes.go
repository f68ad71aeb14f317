package knn

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/quarry/quarry/data/output"
)

// classes numbers the training labels in the order of their text, which is the
// order that breaks ties. Labels that only a test file has come after them.
type classes struct {
	names   []string
	numbers map[string]int
	alike   map[string][]int // the training classes, by looseLabel
}

// unlabelled is the number of a row with no label.
const unlabelled = -1

func classesOf(labels []string) *classes {
	c := &classes{numbers: make(map[string]int), alike: make(map[string][]int)}
	for _, label := range labels {
		c.numbers[label] = 0
	}
	c.names = slices.Sorted(maps.Keys(c.numbers))
	for number, name := range c.names {
		key := looseLabel(name)
		c.numbers[name], c.alike[key] = number, append(c.alike[key], number)
	}
	return c
}

// trainingClasses is classesOf, but the spellings of one value, such as 1 and 1.0 or TRUE
// and True, make one class. The first in text order names it.
func trainingClasses(labels []string) *classes {
	spellings := classesOf(labels).names
	names := make(map[string]string) // by value
	for _, spelling := range slices.Backward(spellings) {
		names[labelValue(spelling)] = spelling
	}
	c := classesOf(slices.Collect(maps.Values(names)))
	for _, spelling := range spellings {
		c.numbers[spelling] = c.numbers[names[labelValue(spelling)]]
	}
	return c
}

// labelValue is looseLabel for whole numbers and truth values. In other labels, letter
// case may tell classes apart.
func labelValue(label string) string {
	loose := looseLabel(label)
	if _, err := strconv.Atoi(loose); err == nil || loose == "true" || loose == "false" {
		return loose
	}
	return norm.NFC.String(label)
}

// looseLabel is a label without what programs change on saving: TRUE for True,
// 1.0 or 1,0 for 1, and the form of accents.
func looseLabel(label string) string {
	label = strings.ToLower(strings.Replace(norm.NFKC.String(label), ",", ".", 1))
	if whole, fraction, ok := strings.Cut(label, "."); ok && len(fraction) < 3 && strings.Trim(fraction, "0") == "" {
		if _, err := strconv.Atoi(whole); err == nil {
			return whole
		}
	}
	return label
}

// doubts returns notes on training labels that may not be what was meant.
func (c *classes) doubts(column string, rows int) (notes []string) {
	const enoughRows = 20
	switch {
	case len(c.names) == 1:
		notes = append(notes, fmt.Sprintf("every row has the same label in column %q; --label names another column", column))
	case rows >= enoughRows && len(c.names) > rows/2:
		notes = append(notes, fmt.Sprintf("column %q has %s different labels in %s, so it may hold no classes; --label names another column",
			column, output.Count(len(c.names)), output.Plural(rows, "row")))
	}
	for _, name := range c.names {
		if alike := c.alike[looseLabel(name)]; len(alike) > 1 {
			return append(notes, fmt.Sprintf("the labels %q and %q count as different classes", name, c.names[alike[1]]))
		}
	}
	return notes
}

// number returns each label's class. A new label joins the one training class
// that it spells in another way, or else becomes a class.
func (c *classes) number(labels []string) (numbers []int, notes []string) {
	return c.numberCounted(labels, func(int) int { return 1 })
}

// numberCounted is number for labels that each stand for some rows.
func (c *classes) numberCounted(labels []string, rowsWith func(i int) int) (numbers []int, notes []string) {
	numbers, before := make([]int, len(labels)), len(c.names)
	respelt, missing, labelled := "", 0, false
	for i, label := range labels {
		number, known := c.numbers[label]
		if label == "" {
			number = unlabelled
			missing += rowsWith(i)
		} else if !known {
			if alike := c.alike[looseLabel(label)]; len(alike) == 1 {
				number, respelt = alike[0], label
			} else {
				number, c.names = len(c.names), append(c.names, label)
			}
			c.numbers[label] = number
		}
		numbers[i], labelled = number, labelled || label != ""
	}
	if respelt != "" {
		notes = append(notes, fmt.Sprintf("matched labels to their spelling in the training file, such as %q to %q", respelt, c.names[c.numbers[respelt]]))
	}
	if unseen := c.names[before:]; len(unseen) > 0 {
		notes = append(notes, fmt.Sprintf("%s, such as %q, cannot be predicted: no training row has them", output.Plural(len(unseen), "label"), unseen[0]))
	}
	if missing > 0 && labelled {
		notes = append(notes, fmt.Sprintf("the scores leave out %s with no label", output.Plural(missing, "row")))
	}
	return numbers, notes
}

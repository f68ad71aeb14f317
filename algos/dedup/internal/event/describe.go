package event

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/quarry/quarry/algos/engine"
)

// wildcard stands in a template for a run of values.
const wildcard = "<*>"

// A variable is listed if it has up to maxValues values, or up to maxOutcomeValues
// if they are outcomes or reply codes.
const maxValues, maxOutcomeValues = 12, 64

// Description says what a group's lines share, and where they differ.
type Description struct {
	Template  string
	Variables []Variable
}

// Variable is a place in a template that holds one of a few values.
type Variable struct {
	// After is the template's last word before the place, if it has one.
	After string `json:"after"`
	// Values are in order of falling count.
	Values []Value `json:"values"`
}

// Value is one value of a variable, with the number of lines that hold it.
type Value struct {
	Text  string `json:"text"`
	Lines int    `json:"lines"`
}

// Describer describes some groups.
type Describer struct {
	Parts []describedPart
	// Shared holds, by group, the words of its first shape that all its shapes have.
	Shared [][]token

	started []bool
}

// describedPart is empty for a partition with no line of the groups.
type describedPart struct {
	Variants engine.Kept[int32] // by line
	Groups   engine.Kept[int32] // by variant; -1 for none
}

// counterKey is a position in a template: the Nth piece after so many shared words.
type counterKey struct {
	Words, Nth int
	IsOutcome  bool
}

// valueCounter counts the values at one position.
type valueCounter struct {
	Key counterKey
	Variable
	TooMany bool
}

func (t *valueCounter) add(text []byte, lines int) {
	for i := range t.Values {
		if t.Values[i].Text == string(text) {
			t.Values[i].Lines += lines
			return
		}
	}
	if t.TooMany {
		return
	}
	t.Values = append(t.Values, Value{string(text), lines})
	isOtherValue := func(v Value) bool { return !isReplyCode(parseValue([]byte(v.Text), roleNumber)) }
	if len(t.Values) > maxOutcomeValues || len(t.Values) > maxValues && !t.Key.IsOutcome && slices.ContainsFunc(t.Values, isOtherValue) {
		t.TooMany, t.Values = true, nil
	}
}

// sketch is a group as one partition shows it.
type sketch struct {
	Template string
	Lines    int
	Counters []*valueCounter

	at map[counterKey]*valueCounter
}

func (s *sketch) findCounter(key counterKey, after []byte) *valueCounter {
	if s.at == nil {
		s.at = map[counterKey]*valueCounter{}
	}
	t := s.at[key]
	if t == nil {
		t = &valueCounter{Key: key, Variable: Variable{After: string(after)}}
		s.at[key], s.Counters = t, append(s.Counters, t)
	}
	return t
}

// slot is where the lines of one skeleton hold a valueCounter's value.
type slot struct {
	from, to place
	counter  *valueCounter
}

// ErrChanged reports lines that were not the same when they were read again.
var ErrChanged = errors.New("an input changed while it was being read; run this again")

var describe = engine.NewTask("dedup.describe", func(ctx context.Context, part int, lines Lines, describer *Describer) (map[int32]*sketch, error) {
	var r reader
	sketches, slotsOf, next := map[int32]*sketch{}, memo[[]slot]{}, 0
	variants, err := describer.Parts[part].Variants.Load(ctx)
	groups, groupsErr := describer.Parts[part].Groups.Load(ctx)
	if err := errors.Join(err, groupsErr); err != nil || len(variants) == 0 {
		return sketches, err
	}
	err = lines(func(line []byte) {
		if next++; next > len(variants) || groups[variants[next-1]] < 0 {
			return
		}
		group := groups[variants[next-1]]
		s, shared := sketches[group], describer.Shared[group]
		if r.set(line); s == nil {
			s = &sketch{Template: string(line)}
			if sketches[group] = s; r.read() {
				s.Template = r.template(line, shared)
			}
		}
		s.Lines++
		for _, at := range slotsOf.of(r.text, func() []slot { return r.slots(s, shared) }) {
			if !at.counter.TooMany {
				at.counter.add(line[r.inLine(at.from):r.inLine(at.to)], 1)
			}
		}
	})
	if err == nil && next != len(variants) {
		err = ErrChanged
	}
	return sketches, err
})

// walk calls visit with each piece, and whether it is the next of the shared words.
func (r *reader) walk(shared []token, visit func(i int, from, to place, isShared bool)) {
	var to place
	for i, p := range r.pieces {
		if p.class.isValue() && p.start < p.end && p.start > int(to.offset) && r.at(p.start-1) == '<' && r.at(p.end) == '>' {
			p.start, p.end = p.start-1, p.end+1 // so that no wildcard stands in angle brackets
		}
		// The piece before may have taken a bracket that this one starts at.
		from := r.after(to, max(p.start, int(to.offset)))
		to = r.after(from, max(p.end, int(from.offset)))
		isShared := len(shared) > 0 && !p.class.isValue() && r.token(i) == shared[0]
		if isShared {
			shared = shared[1:]
		}
		visit(i, from, to, isShared)
	}
}

// slots reads the skeleton and returns its pieces that are not shared.
func (r *reader) slots(s *sketch, shared []token) (slots []slot) {
	const mostSlots = 256
	if !r.read() {
		return nil
	}
	var words, nth int
	var after []byte
	r.walk(shared, func(i int, from, to place, isShared bool) {
		switch {
		case isShared:
			words, nth, after = words+1, 0, r.word(i)
		case from != to && !r.inTimestamp(i) && len(slots) < mostSlots:
			isOutcome := r.mayHaveRole(i) && r.findRole(i, from.marks != to.marks, false) >= roleStatus
			slots = append(slots, slot{from, to, s.findCounter(counterKey{words, nth, isOutcome}, after)})
			nth++
		}
	})
	return slots
}

// inTimestamp reports whether piece i is part of a date or a time of day.
func (r *reader) inTimestamp(i int) bool {
	p := &r.pieces[i]
	// isClock reports whether a colon at an offset stands between two numbers.
	isClock := func(colon int) bool {
		return r.at(colon) == ':' && r.at(colon-1) == markNumber && r.at(colon+1) == markNumber
	}
	return r.has(i, calendar) || r.has(i-1, calendar) || isClock(p.start-1) || isClock(p.end) || r.at(p.end) == ' ' && isClock(p.end+2) ||
		r.at(p.start-1) == ',' && isClock(p.start-3) && isClock(p.start-5)
}

// template returns the line with a wildcard for each run of pieces that are not shared.
func (r *reader) template(line []byte, shared []token) string {
	var out strings.Builder
	done, inRun := 0, false
	r.walk(shared, func(_ int, from, to place, isShared bool) {
		gap := line[done:r.inLine(from)]
		joined := inRun && !isShared && len(bytes.Trim(gap, " :,")) == 0
		if !joined {
			out.Write(gap)
		}
		if done, inRun = r.inLine(to), !isShared; isShared {
			out.Write(line[r.inLine(from):done])
		} else if !joined {
			out.WriteString(wildcard)
		}
	})
	out.Write(line[done:])
	return strings.TrimSpace(out.String())
}

// Describe reads the lines again and describes the groups.
func (d *Describer) Describe(ctx context.Context, e engine.Engine, lines engine.Dataset[Lines]) ([]Description, error) {
	sketches := make([]sketch, len(d.Shared))
	err := engine.Each(ctx, e, engine.Map(lines, describe, d), func(_ int, part map[int32]*sketch) error {
		for group, s := range part {
			sketches[group].merge(s)
		}
		return nil
	})
	descriptions := make([]Description, len(sketches))
	for group := range sketches {
		descriptions[group] = sketches[group].description()
	}
	return descriptions, err
}

// NewDescriber returns a Describer of n groups, to which every partition is then added in order.
func NewDescriber(n int) *Describer {
	return &Describer{Shared: make([][]token, n), started: make([]bool, n)}
}

// Add takes a partition, each line's variant, and each variant's group or -1. ctx is a task's.
func (d *Describer) Add(ctx context.Context, part Partition, variantOf engine.Kept[int32], groups []int32) error {
	if !slices.ContainsFunc(groups, func(group int32) bool { return group >= 0 }) {
		d.Parts = append(d.Parts, describedPart{})
		return nil
	}
	kept, err := engine.Keep(ctx, groups)
	d.Parts = append(d.Parts, describedPart{variantOf, kept})
	shapeOf, shapesErr := part.Variants.Shapes.Load(ctx)
	groupOfShape := make([]int32, part.Shapes.Len())
	for variant, shape := range shapeOf {
		groupOfShape[shape] = groups[variant]
	}
	return cmp.Or(err, shapesErr, part.Shapes.each(ctx, func(i int, shape []token) {
		switch group := groupOfShape[i]; {
		case group < 0:
		case !d.started[group]:
			d.Shared[group], d.started[group] = slices.DeleteFunc(slices.Clone(shape), token.isValue), true
		default:
			shape = slices.Sorted(slices.Values(shape))
			d.Shared[group] = slices.DeleteFunc(d.Shared[group], func(t token) bool {
				_, found := slices.BinarySearch(shape, t)
				return !found
			})
		}
	}))
}

func (s *sketch) merge(later *sketch) {
	if s.Lines == 0 {
		s.Template = later.Template
	}
	s.Lines += later.Lines
	for _, t := range later.Counters {
		total := s.findCounter(t.Key, []byte(t.After))
		total.TooMany = total.TooMany || t.TooMany
		for _, v := range t.Values {
			total.add([]byte(v.Text), v.Lines)
		}
	}
}

// description lists the variables that most lines have, with a few values of which some repeat.
func (s *sketch) description() Description {
	d := Description{Template: s.Template}
	slices.SortStableFunc(s.Counters, func(a, b *valueCounter) int { return cmp.Or(a.Key.Words-b.Key.Words, a.Key.Nth-b.Key.Nth) })
	for _, t := range s.Counters {
		slices.SortStableFunc(t.Values, func(a, b Value) int { return b.Lines - a.Lines })
		lines := 0
		for _, v := range t.Values {
			lines += v.Lines
		}
		if t.TooMany || len(t.Values) < 2 || 2*lines < s.Lines {
			continue
		}
		if t.Key.IsOutcome || t.Values[0].Lines > 1 {
			d.Variables = append(d.Variables, t.Variable)
		}
	}
	return d
}

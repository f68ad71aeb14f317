package event

import (
	"context"
	"slices"

	"github.com/quarry/quarry/algos/dedup/internal/near"
)

// learner finds the words that are values, from the distinct shapes of a file.
// How often a shape occurs plays no part, so a rare event counts like a common one.
type learner struct {
	patterns shapeList
	// patternOf maps each shape to its pattern. Both are in order of first appearance.
	patternOf []int32
	// masked marks, among the patterns' tokens, those found to be values.
	masked []bool
	found  bool
	// What the file has shown of its headers.
	namesVary, levelsVary bool
	// names holds the words that some position has shown, beyond doubt, to be values.
	names map[token]bool
}

// mostRounds bounds the learning. A round can uncover what the one before hid,
// but not if that merged next to nothing.
const mostRounds = 4

// learn returns the patterns that the shapes come down to, and each shape's.
func learn(ctx context.Context, shapes shapeList) (shapeList, []int32, error) {
	l := learner{patterns: shapes, patternOf: make([]int32, shapes.len()), names: map[token]bool{}}
	for i := range l.patternOf {
		l.patternOf[i] = int32(i)
	}
	for range mostRounds {
		before := l.patterns.len()
		for _, step := range []func(){l.dropHeaders, l.maskSiblings, l.maskRareWords} {
			if ctx.Err() != nil {
				return shapeList{}, nil, context.Cause(ctx)
			}
			l.apply(step)
		}
		if 1000*(before-l.patterns.len()) <= before {
			break
		}
	}
	return l.patterns, l.patternOf, nil
}

// apply runs a step and rewrites the patterns as it asks.
func (l *learner) apply(step func()) {
	if len(l.masked) != len(l.patterns.Tokens) || l.found {
		l.masked, l.found = make([]bool, len(l.patterns.Tokens)), false
	}
	if step(); !l.found {
		return
	}
	next := newShapeSet(l.patterns.len(), len(l.patterns.Tokens))
	renumbered := make([]int32, l.patterns.len())
	var pattern []token
	for p := range renumbered {
		pattern = pattern[:0]
		for i, t := range l.patterns.at(p) {
			switch masked := l.masked[l.start(p)+i]; {
			case masked && t.isHeader():
			case masked:
				pattern = appendValue(pattern, variable)
			case t.isValue():
				pattern = appendValue(pattern, t.class())
			default:
				pattern = append(pattern, t)
			}
		}
		renumbered[p] = next.add(pattern)
	}
	for i, p := range l.patternOf {
		l.patternOf[i] = renumbered[p]
	}
	l.patterns = next.shapeList
}

// start returns the offset of pattern p among the tokens.
func (l *learner) start(p int) int { return l.patterns.Ends[p] - len(l.patterns.at(p)) }

func (l *learner) mask(offset int) { l.masked[offset], l.found = true, true }

// says returns how much a token tells of the event, in words.
func (t token) says() float64 {
	switch {
	case t.isValue() || t.isHeader():
		return 0
	case t.class() == joining:
		return 0.5
	case t.class() == key:
		return 0.25
	}
	return 1
}

func said(pattern []token) (words float64) {
	for _, t := range pattern {
		words += t.says()
	}
	return words
}

// evidence returns how much it suggests a variable that t is among a position's words.
func (t token) evidence() float64 {
	switch t.class() {
	case plain:
		return 1
	case compound:
		return 0.5
	case familiar:
		return 0.25
	case variable, label:
		return 0
	}
	return -1
}

// needed returns the evidence that makes a position a variable, given how many
// words the rest of the message says.
func needed(context float64) (evidence float64, possible bool) {
	switch {
	case context >= 2.5:
		return 4, true
	case context >= 1.5:
		return 6, true
	}
	return 12, context >= 0.5
}

// maskSiblings finds the positions at which otherwise equal patterns have many
// different words, or a word and a value. Such a word is then a value wherever
// it follows the same token, and in later rounds wherever a sibling has a value.
func (l *learner) maskSiblings() {
	type pair struct{ before, word token }
	pairAt := func(pattern []token, i int) pair {
		if i == 0 {
			return pair{word: pattern[0]}
		}
		return pair{pattern[i-1].identity(), pattern[i]}
	}
	learnt := map[pair]bool{} // true if beyond doubt
	limit, siblings := l.possibleSiblings()
	families(limit, siblings, func(family []member) {
		at := int(family[0].position)
		first := l.patterns.at(int(family[0].pattern))
		context := said(first) - first[at].says()
		need, possible := needed(context)
		evidence, values := 0.0, 0
		for _, m := range family {
			t := l.patterns.at(int(m.pattern))[m.position]
			if t == token(variable) || l.names[t] {
				values++
			}
			switch {
			case t != token(variable):
				evidence += t.evidence()
			case context >= 2.5:
				evidence += need + 1
			case context >= 1.5:
				evidence += need - 1
			}
		}
		const beyondDoubt, plenty = 8, 20 // among plenty of names, some are everyday words
		for _, m := range family {
			pattern := l.patterns.at(int(m.pattern))
			switch t := pattern[m.position]; {
			case !possible:
			case evidence >= need && t.evidence() > 0, evidence >= plenty && (t.class() == inflected || t.class() == joining):
				l.mask(l.start(int(m.pattern)) + int(m.position))
				if t.class() == plain {
					at := pairAt(pattern, int(m.position))
					learnt[at] = learnt[at] || evidence >= beyondDoubt
				}
			case values > 1 && l.names[t]:
				l.mask(l.start(int(m.pattern)) + int(m.position))
			}
		}
	})
	for p, sure := range learnt {
		if sure {
			l.names[p.word] = true
		}
	}
	for p := 0; len(learnt) > 0 && p < l.patterns.len(); p++ {
		pattern := l.patterns.at(p)
		for i, t := range pattern {
			if t.class() != plain || said(pattern[:min(len(pattern), i+8)])-t.says() < 1.5 {
				continue
			}
			if _, known := learnt[pairAt(pattern, i)]; known {
				l.mask(l.start(p) + i)
			}
		}
	}
}

// maskRareWords finds the events with several variables that change together,
// so that no two patterns are siblings. Their values are much rarer in the file
// than their other words.
func (l *learner) maskRareWords() {
	const mostValues, rarer, fewestPatterns = 6, 3, 8
	countOf := near.CountEach(reinterpret[uint64](l.patterns.Tokens))
	type word struct{ count, position int }
	var rarest []word
	rank := func(p int) {
		rarest = rarest[:0]
		counts := countOf[l.start(p):]
		for i, t := range l.patterns.at(p) {
			w := word{int(counts[i]), i}
			if t.isValue() || len(rarest) > mostValues && rarest[mostValues].count <= w.count {
				continue
			}
			if len(rarest) <= mostValues {
				rarest = append(rarest, w)
			}
			at := len(rarest) - 1
			for ; at > 0 && rarest[at-1].count > w.count; at-- {
				rarest[at] = rarest[at-1]
			}
			rarest[at] = w
		}
	}
	var members []member
	for p := range l.patterns.len() {
		pattern := l.patterns.at(p)
		if rank(p); len(rarest) < 3 || rarest[len(rarest)-1].count < rarer*rarest[1].count {
			continue
		}
		sum, context := sumPlaced(pattern, 0), said(pattern)
		for n := 1; n < len(rarest) && pattern[rarest[n-1].position].evidence() > 0; n++ {
			at := rarest[n-1].position
			sum, context = sum-placed(pattern[at], at)+near.Mix(uint64(at)), context-pattern[at].says()
			if n > 1 && rarest[n].count >= rarer*rarest[n-1].count && context >= float64(n) {
				members = append(members, member{sum, int32(p), int32(n)})
			}
		}
	}
	families(len(members), slices.Values(members), func(family []member) {
		if len(family) < fewestPatterns {
			return
		}
		first := l.patterns.at(int(family[0].pattern))
		rank(int(family[0].pattern))
		values := rarest[:family[0].position]
		context := said(first) - float64(len(values))
		need, _ := needed(context)
		for _, w := range values {
			seen, evidence := map[token]bool{}, 0.0
			for i := 0; i < len(family) && evidence < 2*need; i++ {
				if t := l.patterns.at(int(family[i].pattern))[w.position]; !seen[t] {
					seen[t], evidence = true, evidence+t.evidence()
				}
			}
			if evidence < 2*need {
				return
			}
		}
		for _, m := range family {
			for _, w := range values {
				l.mask(l.start(int(m.pattern)) + w.position)
			}
		}
	})
}

// dropHeaders takes the names in headers for values if the file shows that the
// same messages come under different names; and likewise for levels. A message
// of one word says too little to stand alone, so it loses only the names seen to vary.
func (l *learner) dropHeaders() {
	const longMessage, shortMessage, fewestNamed, fewestLevelled = 3, 1.5, 2, 3
	if !slices.ContainsFunc(l.patterns.Tokens, token.isHeader) {
		return
	}
	isName := func(t token) bool { return t.isHeader() && t.class() != level && t.class() != fixed }
	inMessage := func(t token) bool { return !t.isHeader() }
	isLevel := func(t token) bool { return t.class() == level }
	sumOf := func(p int32, keep func(token) bool) (sum uint64) {
		for _, t := range l.patterns.at(int(p)) {
			if keep(t) {
				sum = near.Mix(sum + uint64(t.identity()) + 1)
			}
		}
		return sum
	}
	differ := func(family []member, keep func(token) bool) bool {
		first := sumOf(family[0].pattern, keep)
		return slices.ContainsFunc(family, func(m member) bool { return sumOf(m.pattern, keep) != first })
	}
	var named, levelled int
	varying := map[token]bool{}
	families(l.patterns.len(), func(yield func(member) bool) {
		for p := range int32(l.patterns.len()) {
			if said(l.patterns.at(int(p))) >= longMessage && !yield(member{family: sumOf(p, inMessage), pattern: p}) {
				return
			}
		}
	}, func(family []member) {
		if differ(family, isLevel) {
			levelled++
		}
		if differ(family, isName) {
			named += min(len(family)-1, fewestNamed)
			for _, m := range family {
				for _, t := range l.patterns.at(int(m.pattern)) {
					varying[t] = isName(t)
				}
			}
		}
	})
	l.namesVary, l.levelsVary = l.namesVary || named >= fewestNamed, l.levelsVary || levelled >= fewestLevelled
	for p := 0; (l.namesVary || l.levelsVary) && p < l.patterns.len(); p++ {
		pattern := l.patterns.at(p)
		words := said(pattern)
		for i, t := range pattern {
			if l.namesVary && isName(t) && (words >= shortMessage || words > 0 && varying[t]) || l.levelsVary && isLevel(t) && words >= 2 {
				l.mask(l.start(p) + i)
			}
		}
	}
}

// Package multiline assigns the lines of a log to events: a message with its stack
// trace, or with its other further lines. An event is kept or dropped whole, since a
// trace without the frames that an earlier one had would be a false one.
//
// A line may be behind the prefix of a container runtime or a journal, which names its
// source. Lines of other sources may come between those of an event.
//
// Where a line may or may not continue an event, it starts an event of its own in the
// same run. The events of a run have their own labels, but are kept together.
package multiline

import "github.com/quarry/quarry/data/input"

const (
	// Window is how many lines back the previous line of an event may be.
	Window = 64
	// maxEventBytes is the size from which an event takes no more lines.
	maxEventBytes = input.MaxLine
	// maxLooseLines is how many unindented lines in a row may join an event or a run without trace syntax.
	maxLooseLines = 100
	// maxMessageLines is how many of those are taken for the message of an exception or a panic, before its frames.
	maxMessageLines = 8
)

// Assembler takes the lines of a log in order. The zero value is at the start of a file.
type Assembler struct {
	// IsStrict joins only stack traces and indented text, for a file that may be a list or a table.
	IsStrict bool

	// recent is a ring of the states after the last lines.
	recent     [2 * Window]state
	lineCount  int
	eventCount int
	// midFile makes frames whose first line was not seen join each other.
	midFile bool
}

// state describes an event so far.
type state struct {
	source           uint64
	index, run, size int
	// headerCount and indent are those of its first line.
	headerCount, indent int
	looseLines          int
	trace               trace
	// isOrphan marks a frame of no event, as grep leaves them. isPartial marks a line that a container runtime has cut.
	isOrphan, isPartial bool
	// hasBlock says that some line ended in an opening bracket.
	hasBlock bool
}

// Line is what [Assembler.Add] found.
type Line struct {
	// Event is the index of the line's event. Events are numbered in order of their first line.
	Event int
	// Run is the index of the first event of its run.
	Run int
	// Continues is false for an event's first line.
	Continues bool
	// Text is the line without its prefix and its indentation. It is valid until the line's bytes change.
	Text []byte
	// IsIndented is true for a frame that has lost its indentation too.
	IsIndented bool
	// IsRemainder says that Text is the rest of the event's previous line.
	IsRemainder bool
}

// Add takes the next line, without its line end.
func (a *Assembler) Add(line []byte) (result Line) {
	e := envelope{payload: line, isExact: true}
	e.unwrap()
	previous, next := a.findPrevious(e.source), &a.recent[a.lineCount%len(a.recent)]
	relation, before := unrelated, noTrace
	canContinue := previous != nil && !previous.isOrphan && previous.size < maxEventBytes
	if canContinue {
		before = previous.trace
	}
	found := readTraceLine(&e, before)
	if canContinue && !previous.isComplete(&e, found) {
		*next = *previous
		relation = next.relate(&e, found)
		if a.IsStrict && !isCertainContinuation(&e, previous, next) {
			relation = unrelated
		}
	}
	switch relation {
	case sameEvent:
		result.Continues, result.IsRemainder = true, previous.isPartial
	case sameRun:
		next.index = a.eventCount
		a.eventCount++
	default:
		next.start(&e, found, a.eventCount)
		next.isOrphan = next.isOrphan && !a.midFile
		a.eventCount++
	}
	next.size += len(line) + 1
	next.isPartial = e.isPartial
	next.hasBlock = next.hasBlock || opensBlock(e.text)
	a.lineCount++
	result.Event, result.Run, result.Text = next.index, next.run, e.text
	result.IsIndented = e.indent > 0 || next.trace == inFrames
	if result.IsRemainder {
		result.Text = e.payload
	}
	return result
}

// findPrevious returns the state after the last line of a source, or nil. A line with no source follows any line.
func (a *Assembler) findPrevious(source uint64) *state {
	for back := 1; back <= min(Window, a.lineCount); back++ {
		if s := &a.recent[uint(a.lineCount-back)%uint(len(a.recent))]; source == 0 || s.source == source {
			return s
		}
	}
	return nil
}

// start sets the state after the first line of an event.
func (s *state) start(e *envelope, found trace, index int) {
	*s = state{}
	s.source, s.trace = e.source, found
	s.index, s.run = index, index
	s.headerCount, s.indent = e.headerCount, e.indent
	s.isOrphan = found == inFrames || found == afterPythonFrame
	if len(e.text) > 0 && e.text[0] == '{' && e.text[len(e.text)-1] == '}' {
		s.headerCount = 0 // a JSON object is complete
	}
}

// isComplete is a shortcut for the usual line, which starts an event after one of a single line.
func (s *state) isComplete(e *envelope, found trace) bool {
	return found == noTrace && s.trace == noTrace && e.indent <= s.indent && !s.lacksHeader(e) && !s.hasBlock && !s.isPartial
}

// relation is what a line is to the previous one of its source.
type relation uint8

const (
	unrelated relation = iota
	sameRun
	sameEvent
)

// relate returns a line's relation to the event so far, and moves the state past the line.
func (s *state) relate(e *envelope, found trace) relation {
	if s.isPartial {
		return sameEvent
	}
	before := s.trace
	isIndented := e.indent > s.indent
	switch {
	case found.startsEvent() && !isIndented:
		return unrelated
	case found.startsTrace() && !isIndented:
		s.trace = found
		return s.relateTrace(e, before)
	case found != noTrace:
		s.trace, s.looseLines = found, 0
		return sameEvent
	case len(e.text) == 0 && before != noTrace:
		return sameEvent
	case isIndented && s.acceptsIndented(e), s.hasBlock && closesBlock(e.text), s.lacksHeader(e) && isGoFunction(e.text):
		s.looseLines = 0
		return sameEvent
	case hasOwnHeader(e.text):
		return unrelated
	case isIndented && e.source != 0:
		return sameRun
	case s.looseLines >= maxLooseLines, !s.lacksHeader(e) && before != afterPanic:
		return unrelated
	case (before == afterPanic || before == afterException) && s.looseLines < maxMessageLines:
		s.looseLines++
		return sameEvent
	}
	s.trace, s.looseLines = noTrace, s.looseLines+1
	return sameRun
}

// relateTrace relates the first line of a trace, given the position before it.
func (s *state) relateTrace(e *envelope, before trace) relation {
	switch {
	case before == afterHeading, s.lacksHeader(e), before == noTrace && (e.isExact || e.isJournal):
		return sameEvent
	case before == noTrace && e.source != 0:
		return sameRun
	}
	return unrelated
}

// lacksHeader reports whether a line lacks a time stamp that the event's first line has.
func (s *state) lacksHeader(e *envelope) bool { return e.headerCount < s.headerCount }

// acceptsIndented reports whether a line's indentation marks a continuation, and not a padded column.
func (s *state) acceptsIndented(e *envelope) bool {
	const minCertainIndent = 4
	switch {
	case s.trace != noTrace || s.hasBlock || s.lacksHeader(e):
		return !e.hasOwnStamp && !startsWithLevel(e.text)
	case hasOwnHeader(e.text):
		return false
	}
	return e.isExact || e.isJournal && e.indent >= s.indent+minCertainIndent
}

func opensBlock(text []byte) bool {
	n := len(text)
	return n > 0 && (text[n-1] == '{' || text[n-1] == '[' || text[n-1] == '(')
}

func closesBlock(text []byte) bool {
	return len(text) > 0 && (text[0] == '}' || text[0] == ']' || text[0] == ')')
}

// FindBoundary returns the index of a line before which a log can be cut without dividing
// a run, or -1. The lines may start anywhere in the log.
func FindBoundary(lines [][]byte) int {
	// So many lines pass before the state is certain: Go prints up to 100 frames of two lines after a heading.
	const warmUpLines = 256
	a := Assembler{midFile: true}
	boundary, firstEvent := -1, 0
	for i, text := range lines {
		switch line := a.Add(text); {
		case boundary < 0 && i >= warmUpLines && !line.Continues && line.Run == line.Event && !line.IsIndented && !closesBlock(line.Text):
			boundary, firstEvent = i, line.Event
		case boundary >= 0 && line.Run < firstEvent:
			boundary = -1
		case boundary >= 0 && i == boundary+Window:
			return boundary
		}
	}
	return -1
}

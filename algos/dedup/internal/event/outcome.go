package event

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/quarry/quarry/algos/dedup/internal/near"
)

// outcomeLayout is what the lines of one skeleton say of their outcome, and where they say the rest.
type outcomeLayout struct {
	// signature hashes the words that are outcomes wherever they stand.
	signature uint64
	severity  Severity
	fields    []field
}

// field is a piece that may hold an outcome.
type field struct {
	// observation has the value too, unless the piece has digits and so differs between lines.
	observation
	from, to place
	// hasOverflowed caches that its slot has.
	hasOverflowed bool
}

func (f field) hasDigits() bool { return f.from.marks != f.to.marks }

// readOutcome returns the layout of a skeleton that has been read. It appends the fields to buffer.
func (r *reader) readOutcome(buffer []field) outcomeLayout {
	layout := outcomeLayout{fields: buffer}
	inFailure := r.readOutcomeWords(&layout)
	if inFailure && r.isMultiline {
		r.readFrames(&layout)
	}
	r.readFields(&layout, inFailure)
	return layout
}

func (l *outcomeLayout) sign(hash uint64) { l.signature = near.Mix(l.signature + hash) }

// readOutcomeWords signs the levels, outcomes, booleans and words of failure, and sets
// the severity. It reports whether the line has a word of failure.
func (r *reader) readOutcomeWords(layout *outcomeLayout) (inFailure bool) {
	const maxLevelIndex = 16
	var level, wording Severity
	hasLevel, previousEnd := false, 0
	for i := range r.pieces {
		p := &r.pieces[i]
		word, traits := r.text[p.start:p.end], p.traits
		if i < maxLevelIndex && p.start-previousEnd > 1 {
			signLevelMark(layout, r.text[previousEnd:p.start])
		}
		previousEnd = p.end
		switch {
		case i < maxLevelIndex && len(word) > 0 && isUpper(word[0]) && r.isLevelLetter(i):
			letterLevel, _ := letterSeverity(word[0])
			level, hasLevel = max(level, letterLevel), true
			layout.sign(uint64(word[0]))
			continue
		case traits&(outcome|severity|literal|adverse) != 0:
			layout.sign(uint64(r.token(i) &^ flagBits))
		case len(word) > 2 && (p.class == variable || p.class == fixed && traits == 0):
			traits = signAdverseParts(layout, word)
		default:
			continue
		}
		switch {
		case traits&literal != 0:
			layout.severity = max(layout.severity, r.literalSeverity(i))
		case traits&severity != 0 && (p.header || i < maxLevelIndex && r.at(p.end) == ':' && !r.isAmount(i+1)):
			level, hasLevel = max(level, traits.severity()), true
		case traits&adverse != 0 && bytes.Count(word, []byte("/")) < 2:
			wording = max(wording, r.wordSeverity(i, traits))
		}
		inFailure = inFailure || traits&(fails|fatal) != 0
	}
	if hasLevel { // the level outranks the wording
		wording = min(wording, Warning)
	}
	layout.severity = max(layout.severity, level, wording)
	return inFailure || level >= Error
}

// isLevelLetter reports whether piece i is a level such as the E of "E Tag:" or "E/Tag".
func (r *reader) isLevelLetter(i int) bool {
	p := &r.pieces[i]
	if p.end-p.start != 1 && (p.end == p.start || r.at(p.start+1) != '/') {
		return false
	}
	_, isLevel := letterSeverity(r.text[p.start])
	// In "stdout F", a container runtime marks a full line.
	return isLevel && string(r.word(i)) != "I/O" && !bytes.HasPrefix(r.word(i-1), []byte("std"))
}

// signLevelMark signs punctuation that may be a level, such as Redis's # or a script's [!].
func signLevelMark(layout *outcomeLayout, gap []byte) {
	for _, c := range gap {
		if c == '!' || c == '#' || c == '*' {
			layout.sign(uint64(c))
		}
	}
}

// signAdverseParts signs the words of failure within a name or a path, and the outcomes in a
// URL's parameters. It returns the adverse traits.
func signAdverseParts(layout *outcomeLayout, text []byte) (found trait) {
	const minLength = 3
	for start := 0; start < len(text); start++ {
		end := skip(text, start, isLetter)
		if end-start >= minLength {
			traits, _ := keyTraits(text[start:end])
			if isParameter := start > 0 && text[start-1] == '='; traits&adverse != 0 || isParameter && traits&(outcome|literal) != 0 {
				found |= traits & adverse
				layout.sign(xxh3.Hash(text[start:end]))
			}
		}
		start = end
	}
	return found
}

// readFrames signs the indented lines and the calls of a stack trace, without their
// digits, so that a failure on another code path is another outcome.
func (r *reader) readFrames(layout *outcomeLayout) {
	_, rest, _ := bytes.Cut(r.text, []byte("\n"))
	for line := range bytes.Lines(rest) {
		function, _, isCall := bytes.Cut(line, []byte("("))
		switch {
		case line[0] == ' ' || line[0] == '\t':
			layout.sign(xxh3.Hash(bytes.TrimSpace(line)))
		case isCall && !bytes.ContainsRune(function, ' '):
			layout.sign(xxh3.Hash(line[:bytes.LastIndexByte(line, '(')]))
		}
	}
}

// readFields lists the pieces that have a role.
func (r *reader) readFields(layout *outcomeLayout, inFailure bool) {
	// Beyond so many fields, only those with a known meaning are observed.
	const maxUnknownFields = 64
	var to place
	wordCount, fieldIndex, listRole := 0, 0, roleNone
	maxFieldCount := len(layout.fields) + maxUnknownFields
	for i := range r.pieces {
		p := &r.pieces[i]
		isValue := p.class.isValue()
		if isValue && startsField(r.gap(i)) {
			fieldIndex++
		}
		if r.mayHaveRole(i) {
			word := r.text[p.start:p.end]
			role := listRole
			if role == roleNone {
				role = r.findRole(i, isValue && hasMark(word), inFailure)
			}
			if role < roleStatus || !r.continuesList(i, listRole != roleNone) {
				listRole = roleNone
			} else {
				listRole = role
			}
			if role > roleWord || role != roleNone && len(layout.fields) < maxFieldCount {
				from := r.after(to, p.start)
				to = r.after(from, p.end)
				f := field{observation: newSlot(wordCount, fieldIndex, role), from: from, to: to}
				if !f.hasDigits() {
					f.observation |= observation(hashValue(word))
				}
				layout.fields = append(layout.fields, f)
			}
		}
		if !isValue {
			wordCount, fieldIndex = wordCount+1, 0
		}
	}
}

// continuesList reports whether the amount after piece i is part of the same value, as in code=0:9 or codes=[4, 7].
func (r *reader) continuesList(i int, inList bool) bool {
	if !r.isAmount(i) || !r.isAmount(i+1) || r.pieces[i+1].header {
		return false
	}
	gap := bytes.TrimSpace(r.gap(i + 1))
	opening := r.at(r.pieces[i].start - 1)
	return string(gap) == ":" && opening == '=' || string(gap) == "," && (inList || opening == '[' || opening == '"')
}

// mayHaveRole is false for a piece that is signed already or never varies, and for a word within a sentence.
func (r *reader) mayHaveRole(i int) bool {
	p := &r.pieces[i]
	switch {
	case p.start == p.end, p.traits&(outcome|severity|literal) != 0:
		return false
	case p.class.isValue():
		return !p.header || p.end-p.start == 1 || r.mayBeLevel(p)
	case p.class == key, p.class == fixed && !p.mayName:
		return false
	}
	if isUpper(r.text[p.start]) || p.class == compound {
		return true
	}
	return i > 0 && (r.pieces[i-1].end != p.start-1 || r.text[p.start-1] != ' ' || r.pieces[i-1].traits&linksValue != 0)
}

// mayBeLevel is false for a date, a thread and a logger in a header.
func (r *reader) mayBeLevel(p *piece) bool {
	return isUpper(r.text[p.start]) && isUpper(r.text[p.start+1]) || p.likelyValue
}

func startsField(gap []byte) bool {
	for _, c := range gap {
		if c == ' ' || c == '\t' || c == '|' || c == ',' || c == ';' {
			return true
		}
	}
	return false
}

func hasMark(word []byte) bool {
	for _, c := range word {
		if byteClass[c] == isDigit {
			return true
		}
	}
	return false
}

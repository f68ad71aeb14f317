package event

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// piece is a word or a value in a skeleton.
type piece struct {
	start, end int
	class      class
	traits     trait
	lastPart   trait // the traits of a compound's last part, or of the word
	allParts   trait // those of all its parts
	header     bool
	// likelyValue marks a word that is assigned to a key or stands in quotes.
	likelyValue bool
	// mayName marks a word that tells events apart, unless it stands among plenty of names.
	mayName bool
	// stem marks a value that makes one name with the word after it.
	stem bool
	// isName marks a value that its context shows to be a user, a host or the like.
	isName bool
}

// reader turns lines into shapes. Its buffers serve one line at a time.
type reader struct {
	skeleton
	pieces []piece
	shape  []token
	// nextBreak is the next space or quote, so that many paths in a row look for it once.
	nextBreak int
	// isMultiline says that the skeleton is an event of several lines.
	isMultiline bool
}

// cutPieces cuts the skeleton into pieces, each classed by its spelling.
func (r *reader) cutPieces() {
	r.nextBreak = -1
	for i := 0; i < len(r.text); {
		c, size := rune(r.text[i]), 1
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRune(r.text[i:])
		}
		switch {
		case c == ' ':
			i++
		case c == markNumber && r.at(i+1) == ' ': // the usual number
			r.add(i, i+1, variable)
			i += 2
		case c < utf8.RuneSelf && byteClass[c] != 0:
			i = r.cutAtom(i)
		case isUnspaced(c):
			i = r.cutUnspaced(i)
		case inAtom(c):
			i = r.cutAtom(i)
		case c == '"' && r.at(i+1) == '"' && byteClass[r.at(i-1)] == 0 && byteClass[r.at(i+2)] == 0:
			r.add(i+1, i+1, variable)
			i += 2
		case c == '[' && r.at(i+1) == ']' && (r.at(i-1) == '=' || r.at(i-1) == ':' || r.at(i-2) == ':'):
			r.add(i+1, i+1, variable)
			i += 2
		case c == '<' || c == '>' || c == '!' || c == '=':
			i = r.cutOperator(i)
		case c >= utf8.RuneSelf && unicode.IsSymbol(c):
			r.add(i, i+size, fixed)
			i += size
		default:
			i += size
		}
	}
}

func (r *reader) add(start, end int, c class) *piece {
	r.pieces = append(r.pieces, piece{})
	p := &r.pieces[len(r.pieces)-1]
	p.start, p.end, p.class = start, end, c
	return p
}

// at returns the skeleton's byte at i, or a space outside it.
func (r *reader) at(i int) byte {
	if i < 0 || i >= len(r.text) {
		return ' '
	}
	return r.text[i]
}

func inAtom(c rune) bool {
	switch c {
	case '_', '.', '-', '/', '\\', '@', '$', '+', '~':
		return true
	}
	if c < utf8.RuneSelf {
		return byteClass[c] != 0
	}
	return !isUnspaced(c) && unicode.In(c, unicode.L, unicode.M, unicode.N)
}

// cutOperator takes a comparison or an arrow that stands between spaces as a word.
func (r *reader) cutOperator(start int) (end int) {
	end = len(r.text) - len(bytes.TrimLeft(r.text[start:], "<>!=-"))
	if r.at(start-1) == ' ' && r.at(end) == ' ' && string(r.text[start:end]) != "=" {
		r.add(start, end, fixed)
		return end
	}
	if r.at(end-1) == '-' {
		return end - 1
	}
	return end
}

// cutAtom takes a run of letters, digits and the signs that names and paths hold.
func (r *reader) cutAtom(start int) (end int) {
	for end = start; end < len(r.text) && isLower(r.text[end]); {
		end++
	}
	if end > start && r.at(end) == ' ' && !r.isHex(start, end) { // the usual word
		p := r.add(start, end, plain)
		p.traits = traitsOf(r.text[start:end])
		p.lastPart = p.traits
		r.classifyWord(p, 0, 1)
		return end
	}
	for end < len(r.text) {
		c, size := rune(r.text[end]), 1
		if byteClass[c] != 0 {
			end++
			continue
		}
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRune(r.text[end:])
		}
		apostrophe := c == '\'' && isLower(r.at(end+1)) && isLower(r.at(end-1))
		ellipsis := c == '.' && end > start && r.text[end-1] == '.'
		if !inAtom(c) && !apostrophe || ellipsis {
			break
		}
		end += size
	}
	atom := r.text[start:end]
	for n := len(atom); n > 0 && (atom[n-1] == '.' || atom[n-1] == '\\'); n-- {
		atom = atom[:n-1]
	}
	switch {
	case len(atom) == 0:
	case len(atom) == 1 && atom[0] == markNumber:
		r.add(start, start+1, variable)
	case (byteClass[atom[0]] == 0 || r.at(end) == ':') && r.startsPath(start, end):
		end = r.pathEnd(start, end)
		r.add(start, end, variable)
	case string(atom) == "-" && r.at(end) == '>':
		r.add(start, end+1, fixed)
		return end + 1
	default:
		r.addAtom(start+len(atom)-len(bytes.TrimLeft(atom, ".")), start+len(atom))
	}
	return end
}

func (r *reader) startsPath(start, end int) bool {
	rest := r.text[end:]
	first := start
	for first < end && (r.text[first] == '.' || r.text[first] == '~') {
		first++
	}
	return r.at(first) == '/' && r.at(start-1) != '<' || bytes.HasPrefix(rest, []byte("://")) ||
		end-start == 1 && bytes.HasPrefix(rest, []byte(`:\`))
}

// pathEnd returns the end of the path or URL from start, which goes on at i.
func (r *reader) pathEnd(start, i int) int {
	// In quotes or in a request line, it holds any punctuation.
	if r.nextBreak < i {
		r.nextBreak = len(r.text)
		if n := bytes.IndexAny(r.text[i:], " \t\""); n >= 0 {
			r.nextBreak = i + n
		}
	}
	if rest := r.text[r.nextBreak:]; bytes.HasPrefix(rest, []byte(" HTTP/")) ||
		r.at(start-1) == '"' && bytes.HasPrefix(rest, []byte(`"`)) {
		return r.nextBreak
	}
	for i < len(r.text) {
		c, size := utf8.DecodeRune(r.text[i:])
		switch {
		case inAtom(c), c == '?', c == '=', c == '&', c == '%', c == '#', c == '*':
		case c == ':' && (r.at(i+1) == '/' || r.at(i+1) == '\\' || r.at(i+1) == markNumber):
		default:
			return i
		}
		i += size
	}
	return i
}

// addAtom classes an atom by its spelling.
func (r *reader) addAtom(start, end int) {
	atom := r.text[start:end]
	var dots, slashes int
	var numbered, lettered, mail bool
	for i, c := range atom {
		switch c {
		case '.':
			dots++
		case '/', '\\':
			slashes++
		case '@':
			mail = i > 0
		case markNumber, markLabel, markName:
			numbered = true
		default:
			lettered = lettered || byteClass[c] != 0 || c >= utf8.RuneSelf
		}
	}
	switch {
	case len(atom) == 1 && atom[0] == markLabel:
		r.add(start, end, label)
	case string(atom) == "+":
		r.add(start, end, fixed)
	case lettered && dots > 0 && slashes <= 1 && r.isCodePath(start, end):
		r.add(start, end, fixed)
	case !lettered, mail, slashes > 1, slashes == 1 && (dots > 0 || numbered):
		r.add(start, end, variable)
	case numbered, dots > 1, dots == 1 && hasExtension(atom):
		r.addIdentifier(start, end)
	case r.isHex(start, end), looksRandom(atom):
		r.add(start, end, variable)
	default:
		r.addWord(start, end)
	}
}

// isCodePath reports whether a dotted name is an exception or a stack frame's method.
func (r *reader) isCodePath(start, end int) bool {
	called := r.at(end) == '(' && byteClass[r.at(end+1)] != isDigit || bytes.HasPrefix(r.text[end:], []byte(".<"))
	return isException(r.text[start:end]) || called && bytes.HasSuffix(r.text[:start], []byte("at "))
}

func isException(name []byte) bool {
	return len(name) > len("Error") && (bytes.HasSuffix(name, []byte("Exception")) || bytes.HasSuffix(name, []byte("Error")))
}

// hasExtension reports whether a name ends like a file's or a domain's.
func hasExtension(atom []byte) bool {
	ending := atom[bytes.LastIndexByte(atom, '.')+1:]
	return len(ending) <= 4 && traitsOf(ending)&verb == 0 && (isLower(ending[0]) || isUpper(ending[len(ending)-1]))
}

// addIdentifier adds a value, less a last part that tells what happened, as in
// worker-3-stopped or shop.order.shipped.
func (r *reader) addIdentifier(start, end int) {
	last := start + bytes.LastIndexAny(r.text[start:end], "._-") + 1
	ending := r.text[last:end]
	if last > start && len(ending) > 1 && (traitsOf(ending)&outcome != 0 && string(ending) != "no" || isInflected(ending) && !slices.ContainsFunc(ending, isUpper)) {
		r.add(start, last-1, variable).stem = true
		r.addWord(last, end)
		return
	}
	r.add(start, end, variable)
}

// isHex reports whether a run of letters is a hexadecimal number: a long one,
// or a part of a hardware or IPv6 address.
func (r *reader) isHex(start, end int) bool {
	hex := func(from, to int) bool {
		for i := from; i < to; i++ {
			if byteClass[r.at(i)] != isLetter {
				return false
			}
		}
		return byteClass[r.at(from-1)] == 0 && byteClass[r.at(to)] == 0
	}
	if end-start == 3 || end-start == 4 {
		afterGroup := r.at(start-1) == ':' && (r.at(start-2) == markNumber || r.at(start-2) == ':' || hex(start-5, start-1))
		return hex(start, end) && afterGroup && r.at(end) == ':' && r.at(end+1) != ' '
	}
	if end-start != 2 {
		return end-start >= 8 && hex(start, end)
	}
	return hex(start, end) && (r.at(end) == ':' && (r.at(end+1) == markNumber && r.at(end+2) == ':' || hex(end+1, end+3)) ||
		r.at(start-1) == ':' && (r.at(start-2) == markNumber || hex(start-3, start-1)))
}

// looksRandom reports whether letters change case too often for a name.
func looksRandom(atom []byte) bool {
	changes, upper := 0, 0
	for i := 1; i < len(atom); i++ {
		if isUpper(atom[i]) {
			upper++
		}
		if isUpper(atom[i]) && isLower(atom[i-1]) || isLower(atom[i]) && isUpper(atom[i-1]) {
			changes++
		}
	}
	return len(atom) >= shortestName && 5*changes >= 2*len(atom) && 3*upper >= len(atom)
}

// isInflected reports whether a word ends like an English participle.
func isInflected(word []byte) bool {
	n := len(word)
	return n >= 5 && word[n-1]|0x20 == 'd' && word[n-2]|0x20 == 'e' || n >= 6 && word[n-1]|0x20 == 'g' && bytes.EqualFold(word[n-3:], []byte("ing"))
}

func (r *reader) addWord(start, end int) {
	word := r.text[start:end]
	p := r.add(start, end, plain)
	p.traits = traitsOf(word)
	all, last, parts := partTraits(word)
	if p.lastPart = last; parts == 1 {
		p.lastPart = p.traits
	}
	r.classifyWord(p, all, parts)
}

// classifyWord classes a word by its traits, and by those of all of its so many parts.
func (r *reader) classifyWord(p *piece, all trait, parts int) {
	word := r.text[p.start:p.end]
	switch {
	case p.traits&literal != 0:
		p.class = label
	case p.traits&(outcome|verb|severity) != 0, all&outcome != 0:
		p.class = fixed
		p.mayName = (p.traits|p.lastPart)&(outcome|severity) == 0 && (parts == 1 || parts > 2 && bytes.ContainsRune(word, '-'))
	case p.traits&function != 0:
		p.class = joining
	case p.traits&noun != 0:
		p.class = familiar
	case parts > 1 && !bytes.ContainsRune(word, '-'):
		p.class = compound
	case isInflected(word):
		p.class = inflected
	}
	p.allParts = all | p.lastPart
	p.traits |= all & (namesEvent | adverse)
}

// joinProperNames makes one word of unfamiliar capitalised ones, as in Ann Lee.
func (r *reader) joinProperNames() {
	isProper := func(p *piece) bool { return p.class == plain && isUpper(r.at(p.start)) && isLower(r.at(p.start+1)) }
	count := 0
	for i := range r.pieces {
		p := &r.pieces[i]
		if count > 0 && isProper(p) && isProper(&r.pieces[count-1]) && r.pieces[count-1].end == p.start-1 && r.at(p.start-1) == ' ' {
			r.pieces[count-1].end = p.end
			continue
		}
		if count < i {
			r.pieces[count] = *p
		}
		count++
	}
	r.pieces = r.pieces[:count]
}

package event

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// The digits that a skeleton can hold.
const (
	markNumber = '0' // a number, or letters and digits mixed
	markLabel  = '1' // capitals with digits at their end, such as SOCKS5
	markInner  = '2' // the digits within a name, such as Base64Decoder
	markName   = '3' // a word in small letters with digits at its end, such as eth0
)

const (
	isDigit = 1 << iota
	isLetter
	isBeyondHex
)

var byteClass = func() (class [256]uint8) {
	for c := '0'; c <= '9'; c++ {
		class[c] = isDigit
	}
	for c := 'a'; c <= 'z'; c++ {
		class[c] = isLetter
		if c > 'f' {
			class[c] |= isBeyondHex
		}
		class[c-'a'+'A'] = class[c]
	}
	return class
}()

// skeleton is a line with one mark in place of each run of letters and digits
// that holds a digit. A log has few skeletons and they are quick to find, so the
// rest of the reading looks at nothing else and is done once for each.
type skeleton struct {
	text []byte
	// cut[k] is how many bytes shorter than the line the text is after k marks.
	cut []int32
	// blanked is a buffer for a line with colour codes.
	blanked []byte
}

// shortestName is the length from which letters around digits are a name.
const shortestName = 10

const (
	wordSize = 8
	lowBits  = 0x0101010101010101
	highBits = 0x80 * lowBits
)

// findDigits returns a bit for each of the 8 bytes of word, set if it is a digit.
func findDigits(word uint64) uint64 {
	const gatherHighBits = 0x0002040810204081
	offsets := word ^ '0'*lowBits
	return ^(offsets&^highBits + (0x80-10)*lowBits | offsets) & highBits * gatherHighBits >> 56
}

// findDigitsInBlock returns a bit for each of up to 64 bytes from line[start] on, set if it is a digit.
func findDigitsInBlock(line []byte, start int) (digits uint64) {
	block, shift := line[start:min(start+64, len(line))], uint(0)
	if len(block) == 64 {
		at := func(offset uint) uint64 { return findDigits(binary.LittleEndian.Uint64(block[offset:])) << offset }
		return at(0) | at(8) | at(16) | at(24) | at(32) | at(40) | at(48) | at(56)
	}
	for ; len(block) >= wordSize; block, shift = block[wordSize:], shift+wordSize {
		digits |= findDigits(binary.LittleEndian.Uint64(block)) << (shift % 64)
	}
	if len(line) >= wordSize {
		last := findDigits(binary.LittleEndian.Uint64(line[len(line)-wordSize:]))
		return digits | last>>uint(wordSize-len(block))<<(shift%64)
	}
	for i, c := range block {
		digits |= uint64(byteClass[c]&isDigit) << i
	}
	return digits
}

// set visits only the runs of digits, which it finds in a bitmap, and copies the text between them.
func (s *skeleton) set(line []byte) {
	const copySize = 16 // one move
	if bytes.IndexByte(line, escape) >= 0 {
		s.blanked = blankColours(append(s.blanked[:0], line...))
		line = s.blanked
	}
	if cap(s.text) < len(line)+copySize {
		// Marks are at least two bytes apart.
		s.text, s.cut = make([]byte, 2*len(line)+copySize), make([]int32, len(line)+copySize)
	}
	text, cut := s.text[:cap(s.text)], s.cut[:cap(s.cut)]
	source, target := unsafe.Pointer(unsafe.SliceData(line)), unsafe.Pointer(unsafe.SliceData(text))
	n, done, markCount := 0, 0, 0
	for blockStart := 0; blockStart < len(line); blockStart = max(blockStart+64, done) {
		digits := findDigitsInBlock(line, blockStart)
		starts, lasts := digits&^(digits<<1), digits&^(digits>>1)
		for ; starts != 0 && lasts != 0; starts, lasts = starts&(starts-1), lasts&(lasts-1) {
			start, end := blockStart+bits.TrailingZeros64(starts), blockStart+bits.TrailingZeros64(lasts)+1
			if start < done {
				continue
			}
			if start-done <= copySize && done+copySize <= len(line) { // n <= done, so both are in bounds
				*(*[copySize]byte)(unsafe.Add(target, n)) = *(*[copySize]byte)(unsafe.Add(source, done))
			} else {
				copy(text[n:], line[done:start])
			}
			n += start - done
			if classAt(line, start-1)|classAt(line, end) != 0 {
				n, end = markMixedRun(text, n, line, start)
			} else {
				text[n] = markNumber
				n++
			}
			markCount++
			cut[markCount], done = int32(end-n), end
		}
	}
	s.text, s.cut = text[:n+copy(text[n:], line[done:])], cut[:markCount+1]
}

func classAt(line []byte, i int) uint8 {
	if uint(i) < uint(len(line)) {
		return byteClass[line[i]]
	}
	return 0
}

// markMixedRun marks the run of letters and digits whose first digit is line[digit]. text[:n] ends
// with the letters before that digit. It returns the new length of text, and the end of the run.
func markMixedRun(text []byte, n int, line []byte, digit int) (_, end int) {
	start, seen := digit, uint8(0)
	for ; start > 0 && byteClass[line[start-1]] != 0; start-- {
		seen |= byteClass[line[start-1]]
	}
	for end = digit; end < len(line) && byteClass[line[end]] != 0; end++ {
		seen |= byteClass[line[end]]
	}
	if n -= digit - start; start == digit || seen&isBeyondHex == 0 {
		text[n] = markNumber
		return n + 1, end
	}
	return n + markWord(text[n:], line[start:end], end < len(line) && line[end] == '='), end
}

const escape = 0x1b

// colourMarks holds the punctuation that stands for red and yellow, which may be a line's only level; see [signLevelMark].
var colourMarks = map[string]byte{"31": '*', "91": '*', "33": '#', "93": '#'}

// blankColours overwrites the terminal colour codes in line with spaces, since their digits would absorb the next word.
func blankColours(line []byte) []byte {
	for start := 0; start+2 < len(line); start++ {
		if line[start] != escape || line[start+1] != '[' {
			continue
		}
		end := start + 2
		for end < len(line) && (byteClass[line[end]] == isDigit || line[end] == ';') {
			end++
		}
		if end < len(line) && line[end] == 'm' {
			mark := colourMarks[string(line[max(start, end-2):end])]
			for i := start; i <= end; i++ {
				line[i] = ' '
			}
			line[start+1] = max(mark, ' ')
		}
	}
	return line
}

// markWord shortens a run that starts with a letter and holds digits. dst starts
// with a copy of its first letters. It returns the new length.
func markWord(dst, run []byte, isKey bool) int {
	from := skip(run, 0, isLetter)
	to := skip(run, from, isDigit)
	switch {
	case skip(run, to, isLetter) < len(run):
		dst[0] = markNumber
	case isKey || to < len(run) && len(run) >= shortestName:
		dst[from] = markInner
		return from + 1 + copy(dst[from+1:], run[to:])
	case to == len(run) && isLower(run[0]):
		dst[0] = markName
	case to == len(run):
		dst[0] = markLabel
	default:
		dst[0] = markNumber
	}
	return 1
}

// skip returns the offset of the first byte from i on that is not of the class.
func skip(text []byte, i int, class uint8) int {
	for i < len(text) && byteClass[text[i]]&class != 0 {
		i++
	}
	return i
}

// place is an offset in a skeleton, with the number of marks before it.
type place struct{ offset, marks int32 }

// after returns the place of an offset at or after p.
func (s *skeleton) after(p place, offset int) place {
	for _, c := range s.text[p.offset:offset] {
		p.marks += int32(byteClass[c] & isDigit)
	}
	return place{int32(offset), p.marks}
}

// inLine returns the offset in the line that a place stands for.
func (s *skeleton) inLine(p place) int { return int(p.offset + s.cut[p.marks]) }

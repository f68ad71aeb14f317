package event

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// role is what a line alone shows of one of its variables. The values in the whole
// input then decide how much of it counts as an outcome; see [slotStats.decide].
type role uint8

const (
	roleNone         role = iota
	roleHeaderNumber      // a number before the message
	roleOrdinal           // a number after a noun: request 17
	roleNumber            // a number or a code of unknown meaning
	roleWord              // a word of unknown meaning
	roleName              // a name spelt like a constant or an error: ECONNRESET, io.EOF
	roleStatus            // the value of a key such as status
	roleLevel             // the value of a key such as level
	rolePriority          // a syslog priority: <134>
	roleLevelLetter       // a glog header: E0507
	roleErrorCode         // the value of a key such as errno
	roleRatio             // 2/3
	roleCount             // a count of outcomes: passed=12
	roleWarningCount      // 3 warnings
	roleFailureCount      // 3 errors
)

// maxDistinct returns how many distinct values of a slot are tracked. A slot with more has overflowed.
func (r role) maxDistinct() int {
	switch {
	case r <= roleWord:
		return 32
	case r == roleErrorCode:
		return 1024
	}
	return 256
}

// observation is a value in a slot of a shape. From the high bits down, it holds the
// number of words before the slot, its field index after the last word, its role and the value.
type observation uint64

const (
	valueBits = 40
	roleBits  = 4
	fieldBits = 6
	wordBits  = 64 - valueBits - roleBits - fieldBits

	// An integer from 0 to maxInteger is its own value, and text is a hash with hashFlag set.
	maxInteger = 1<<32 - 1
	hashFlag   = 1 << (valueBits - 1)
	// notCode stands for every value that is spelt like an id or a measurement.
	notCode = maxInteger + 1
	// overflowed plus a value's class stands for it once its slot has overflowed.
	overflowed = maxInteger + 2
)

func newSlot(wordCount, fieldIndex int, r role) observation {
	position := min(wordCount, 1<<wordBits-1)<<fieldBits | min(fieldIndex, 1<<fieldBits-1)
	return observation(position<<roleBits|int(r)) << valueBits
}

func (o observation) value() uint64     { return uint64(o) & (1<<valueBits - 1) }
func (o observation) slot() observation { return o >> valueBits << valueBits }
func (o observation) role() role        { return role(o>>valueBits) & (1<<roleBits - 1) }
func (o observation) wordCount() int    { return int(o >> (64 - wordBits)) }

// valueClass reduces a value to 0 for zero, the first digit of a reply code, or 9.
func valueClass(value uint64) uint64 {
	switch {
	case value == 0:
		return 0
	case isReplyCode(value):
		return value / 100
	case value >= overflowed && value < hashFlag:
		return value - overflowed
	}
	return 9
}

// isReplyCode reports whether a value may be a status of HTTP, SMTP, FTP or SIP.
func isReplyCode(value uint64) bool {
	return 100 <= value && value < 600 && (value%100 < 60 || value/10 == 48 || value/10 == 49)
}

func hashValue(text []byte) uint64 { return xxh3.Hash(text)>>(64-valueBits) | hashFlag }

// parseValue returns the value of a piece of a line that holds digits.
func parseValue(text []byte, r role) uint64 {
	const maxHeaderDigits, maxCodeDigits, maxIntegerDigits = 3, 8, 9
	digitCount, integer := 0, uint64(0)
	for digitCount < len(text) && text[digitCount]-'0' <= 9 {
		integer = 10*integer + uint64(text[digitCount]-'0')
		digitCount++
	}
	isInteger := digitCount == len(text) || digitCount > 0 && text[digitCount] >= utf8.RuneSelf
	switch {
	case isInteger && r == roleNumber && digitCount <= maxCodeDigits: // the usual case
		return integer
	case r == roleRatio:
		return classifyRatio(text)
	case r >= roleCount:
		return min(1, uint64(len(bytes.Trim(text, "0.+-"))))
	case r == roleLevelLetter && digitCount > 0, isInteger && integer == 0:
		return 0
	case r == roleLevelLetter:
		return uint64(text[0])
	case r == rolePriority:
		return integer % 8
	case isInteger && (r <= roleWord && digitCount > maxCodeDigits || r == roleHeaderNumber && digitCount > maxHeaderDigits):
		return notCode
	case isInteger && digitCount <= maxIntegerDigits, r == roleErrorCode && bytes.HasPrefix(text, []byte("0/")): // systemd's 0/SUCCESS
		return integer
	case r <= roleWord && !isCodeSpelling(text), digitCount > 0 && traitsOf(text[digitCount:])&unit != 0:
		return notCode
	case len(bytes.Trim(text, "0x")) == 0:
		return 0
	}
	return hashValue(text)
}

// classifyRatio returns 0 for a complete ratio such as 3/3, 1 for 0/3, and 2 for any other.
func classifyRatio(text []byte) uint64 {
	switch part, whole, _ := bytes.Cut(text, []byte("/")); {
	case bytes.Equal(part, whole):
		return 0
	case string(part) == "0":
		return 1
	}
	return 2
}

// isCodeSpelling accepts -1, 0x80070005, 40P01 and ORA-00060, but not 3f9a2c or a 64-bit address.
func isCodeSpelling(text []byte) bool {
	const maxHexLength, maxCodeLength = 10, 32
	if bytes.HasPrefix(text, []byte("0x")) {
		return len(text) <= maxHexLength
	}
	return len(text) <= maxCodeLength && !hasLower(text)
}

func hasLower(text []byte) bool { return slices.ContainsFunc(text, isLower) }

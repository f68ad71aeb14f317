package event

import "bytes"

// Severity ranks a line by its level, its wording and its codes.
type Severity uint8

// The severities, in rising order.
const (
	Normal Severity = iota
	Warning
	Error
	Fatal
)

func (s Severity) String() string { return [...]string{"normal", "warning", "error", "fatal"}[s] }

func (t trait) severity() Severity {
	switch {
	case t&fatal != 0:
		return Fatal
	case t&fails != 0:
		return Error
	case t&warns != 0:
		return Warning
	}
	return Normal
}

// letterSeverity reads a level of one letter, as in logcat and glog.
func letterSeverity(letter byte) (_ Severity, isLevel bool) {
	switch letter {
	case 'F':
		return Fatal, true
	case 'E':
		return Error, true
	case 'W':
		return Warning, true
	}
	return Normal, letter == 'I' || letter == 'D' || letter == 'V'
}

// numericSeverity reads a level on syslog's scale of 0 to 7, or on Bunyan's and Pino's of 10 to 60.
func numericSeverity(level uint64) Severity {
	switch {
	case level == 60:
		return Fatal
	case level == 50, 1 <= level && level <= 3:
		return Error
	case level == 40, level == 4:
		return Warning
	}
	return Normal
}

// mayBeNumericLevel accepts 10 to 60 in tens, and in a header 0 to 7.
func mayBeNumericLevel(value uint64, r role) bool {
	return r == roleHeaderNumber && value <= 7 || r != roleOrdinal && value%10 == 0 && 10 <= value && value <= 60
}

// valueSeverity returns what a value, in a role from roleStatus up, says of its line.
func valueSeverity(r role, value uint64) Severity {
	switch class := valueClass(value); {
	case r == roleLevel:
		return numericSeverity(value)
	case r == rolePriority:
		return numericSeverity(max(value, 1))
	case r == roleLevelLetter:
		severity, _ := letterSeverity(byte(value))
		return severity
	case class == 0 || r == roleCount || r == roleRatio || value == notCode:
		return Normal
	case r == roleWarningCount, class == 4 && r != roleFailureCount:
		return Warning
	case r == roleFailureCount, class == 5, r == roleErrorCode && class > 5 && value < hashFlag:
		return Error
	}
	return Normal
}

// wordSeverity returns what the adverse word at piece i says of its line. It says nothing
// if it is counted, negated or empty: errors=0, 0 errors, no errors, err=nil.
func (r *reader) wordSeverity(i int, traits trait) Severity {
	isCounted := r.isAmount(i-1) && r.countedTraits(i-1) != 0 || r.isAmount(i-2) && r.countedTraits(i-2) != 0
	isCounter := r.isAmount(i+1) && r.isCounterLabel(i)
	isNegated := bytes.EqualFold(r.word(i-1), []byte("no")) || bytes.EqualFold(r.word(i-1), []byte("without"))
	isEmpty := r.has(i+1, literal) || r.pieces[i].class == key && (len(r.word(i+1)) == 0 || r.isAmount(i+1) || r.pieces[i+1].class == key)
	_, last := keyTraits(r.word(i))
	isOtherKey := r.pieces[i].class == key && last&namesError == 0
	if isCounted || isCounter || isNegated || isEmpty || isOtherKey {
		return Normal
	}
	return traits.severity()
}

// literalSeverity returns Error for success=false and for failed=true.
func (r *reader) literalSeverity(i int) Severity {
	key := r.findKey(i)
	if !key.isAssigned {
		return Normal
	}
	all := key.all
	switch value := r.word(i); {
	case all&adverse != 0 && bytes.EqualFold(value, []byte("true")):
		return all.severity()
	case all&succeeds != 0 && bytes.EqualFold(value, []byte("false")):
		return Error
	}
	return Normal
}

package multiline

import (
	"bytes"
	"regexp"
)

// trace is the position within a stack trace after a line. The values after afterTraceback continue an event.
type trace uint8

const (
	noTrace trace = iota
	// afterPanic and afterCrash follow the first line of an uncaught failure. Further lines of a panic's message may follow.
	afterPanic
	afterCrash
	// afterException and afterTraceback follow the first line of a trace, which may belong to the message before it.
	afterException
	afterTraceback
	afterHeading
	inFrames
	inGoroutine
	afterPythonFrame
	afterPythonSource
	afterPythonException
)

func (t trace) startsEvent() bool { return t == afterPanic || t == afterCrash }
func (t trace) startsTrace() bool { return t == afterException || t == afterTraceback }

// tracePrefixes holds the starts of lines that the runtimes print, and the positions after them.
var tracePrefixes = func() (byFirstByte [256][]tracePrefix) {
	for position, prefixes := range map[trace][]string{
		afterPanic:     {"panic: ", "fatal error: ", "SIGSEGV: ", "SIGQUIT: ", "SIGABRT: ", "WARNING: DATA RACE"},
		afterCrash:     {"Exception in thread ", "Unhandled exception", "Unhandled Exception", "PHP Fatal error: "},
		afterTraceback: {"Traceback (most recent call last):"},
		afterHeading: {
			"During handling of the above exception", "The above exception was the direct cause",
			"stack backtrace:", "Stack trace:", "Stack Trace:", "stack traceback:", "Call Trace:", "Backtrace:",
			"note: run with `RUST_BACKTRACE", "note: Some details are omitted", "Node.js v",
		},
		inFrames:         {"Caused by: ", "Suppressed: ", "--- End of ", "---> "},
		afterPythonFrame: {`File "`},
	} {
		for _, prefix := range prefixes {
			byFirstByte[prefix[0]] = append(byFirstByte[prefix[0]], tracePrefix{prefix, position})
		}
	}
	return byFirstByte
}()

type tracePrefix struct {
	text     string
	position trace
}

var (
	goroutineHeading = regexp.MustCompile(`^goroutine \d+ .*\[.*\]:$`)
	// goTraceLine matches a call, its position in a file, and the runtime's remarks.
	goTraceLine = regexp.MustCompile(`^([^ (]+\(.*\)$|\S+\.(go|s):\d+|created by |\[signal |exit status \d+$|runtime stack:|\.\.\..* elided)`)
	// frameLine matches a frame of the JVM, .NET or Node.js, which may have lost its indentation; their
	// count of omitted frames; and a frame of Ruby, PHP, gdb or the Linux kernel.
	frameLine = regexp.MustCompile(`^(at (async |new )?[^\s\d]\S*( \S+| \[as \S+ \S+)?[()](.*\))?( in .*| ~?\[.*\])?( \{)?$|at (async )?\S+:\d+(:\d+)?( \{)?$|` +
		"\\.\\.\\. \\d+ (more|common frames)|(from )?\\S+:\\d+:in [`']|" +
		`#\d+ +(0x|/|\{main|\[internal)|(\? )?[\w.]+\+0x[0-9a-f]+/0x)`)
)

// readTraceLine returns the position after a line, or noTrace if its syntax is not that of a trace.
// If the line is a frame behind a program's own header, that header is removed from e.
func readTraceLine(e *envelope, before trace) trace {
	text := e.text
	if len(text) == 0 {
		return noTrace
	}
	if before == inGoroutine || before == afterPanic {
		if goTraceLine.Match(text) {
			return inGoroutine
		}
	}
	for _, prefix := range tracePrefixes[text[0]] {
		if len(text) >= len(prefix.text) && string(text[:len(prefix.text)]) == prefix.text {
			if prefix.position != afterPythonFrame || bytes.Contains(text, []byte(`", line `)) {
				return prefix.position
			}
		}
	}
	inPython := before == afterPythonFrame || before == afterPythonSource
	switch {
	case before == noTrace && (!isLetter(text[0]) && text[0] != '#' && text[0] != '.' && text[0] != '?' && text[0] != '/' || startsWithLevel(text)):
		if cutHeaderBeforeFrame(e, before) { // a shortcut for the usual line
			return inFrames
		}
	case inPython && e.indent == 0 && namesException(text, ""):
		return afterPythonException
	case before == afterPythonFrame && !e.hasOwnStamp && (e.source != 0 || e.headerCount == 0), inPython && e.indent > 1 && !startsWithLevel(text):
		return afterPythonSource
	case bytes.HasPrefix(text, []byte("goroutine ")) && goroutineHeading.Match(text):
		return inGoroutine
	case bytes.HasPrefix(text, []byte("thread '")) && bytes.Contains(text, []byte(" panicked at ")):
		return afterPanic
	case mayBeFrame(text) && frameLine.Match(text), cutHeaderBeforeFrame(e, before):
		return inFrames
	case namesException(text, "Exception", "Error"):
		return afterException
	}
	return noTrace
}

// isGoFunction accepts a name such as example.com/shop.(*Cart).Add, which zap and pkg/errors print above its position.
func isGoFunction(text []byte) bool {
	return bytes.IndexByte(text, '.') > 0 && isLetter(text[0]) && !bytes.ContainsAny(text, " :=")
}

// mayBeFrame is a quick test that every match of frameLine passes.
func mayBeFrame(text []byte) bool {
	first, _ := cutField(text)
	switch string(first) {
	case "at", "...", "from", "?":
		return true
	}
	return text[0] == '#' || bytes.HasSuffix(first, []byte(":in")) || bytes.IndexByte(first, '+') > 0
}

// cutHeaderBeforeFrame finds a frame that a logger has given a header of its own, as JBoss does for standard error.
func cutHeaderBeforeFrame(e *envelope, before trace) bool {
	start := bytes.IndexByte(e.text, '\t')
	if start >= 0 && frameLine.Match(e.text[start+1:]) {
		e.setPayload(e.text[start:])
		return true
	}
	if before == inFrames {
		if start = bytes.Index(e.text, []byte(" Caused by: ")); start >= 0 {
			e.setPayload(e.text[start+1:])
			return true
		}
	}
	return false
}

// namesException reports whether text is a name with one of some endings, alone or before a colon.
func namesException(text []byte, endings ...string) bool {
	n := 0
	for n < len(text) && (isLetter(text[n]) || n > 0 && (isDigit(text[n]) || text[n] == '.' || text[n] == '_' || text[n] == '$')) {
		n++
	}
	if n < len(text) && text[n] != ':' {
		return false
	}
	for _, ending := range endings {
		if n > len(ending) && string(text[n-len(ending):n]) == ending {
			return true
		}
	}
	return false
}

package multiline

import (
	"bytes"

	"github.com/tidwall/gjson"
)

// Unwrap returns what a program wrote, and a hash of its container's name, if line has the
// prefix of Docker Compose or kubectl. Otherwise it returns line and 0.
func Unwrap(line []byte) (payload []byte, source uint64) {
	e := envelope{payload: line}
	e.cutContainerName()
	return e.payload, e.source
}

// HasEnvelope reports whether a container runtime, a journal or a shipper wrote line.
func HasEnvelope(line []byte) bool {
	e := envelope{payload: line}
	if e.cutJSON() { // a record may have a field named "log" too
		return gjson.GetBytes(line, "[stream,kubernetes,container_id,container_name,_PID,__REALTIME_TIMESTAMP]").Raw != "[]"
	}
	e.cutStampedPrefix()
	return bytes.HasPrefix(line, []byte("[pod/")) || e.source != 0 && e.isExact
}

// IsFrame reports whether line has the syntax of a stack trace's frame or heading.
func IsFrame(line []byte) bool {
	e := envelope{payload: line, isExact: true}
	e.unwrap()
	return readTraceLine(&e, noTrace) >= afterTraceback && (e.indent > 0 || bytes.ContainsAny(e.text, ".:"))
}

// isCertainContinuation reports whether a line, which moved its event from before to after,
// could not be an entry of a list or a row of a table.
func isCertainContinuation(e *envelope, before, after *state) bool {
	const minIndent = 2 // one space may be a typo, and a number may be aligned to the right
	isIndented := e.indent >= before.indent+minIndent && len(e.text) > 0 && (before.lacksHeader(e) || isLetter(e.text[0]))
	isBareName := after.trace == afterException && !bytes.ContainsAny(e.text, ".:")
	return isIndented || before.isPartial || !isBareName && (before.trace != noTrace || after.trace != noTrace)
}

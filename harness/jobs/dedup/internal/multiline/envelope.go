package multiline

import (
	"bytes"

	"github.com/tidwall/gjson"
	"github.com/zeebo/xxh3"
)

// envelope is a line split into what a program wrote and what was put around that.
type envelope struct {
	// source hashes the container, stream or process that the prefix names. It is 0 if there is none.
	source uint64
	// payload is what the program wrote, and text is that without its indentation.
	payload, text []byte
	indent        int
	// headerCount counts the time stamps that lead the line: the prefix's, and the payload's own.
	headerCount int
	hasOwnStamp bool
	// isExact is false if the prefix may be the program's own header, so that the payload's indentation may be padding.
	isExact bool
	// isJournal says that the prefix names a process, and isPartial that the payload goes on in the next line.
	isJournal, isPartial bool
}

// unwrap removes the prefixes from the payload, which is the whole line at first.
func (e *envelope) unwrap() {
	if !e.cutJSON() {
		e.cutContainerName()
		e.cutStampedPrefix()
	}
	e.setPayload(e.payload)
	if e.hasOwnStamp = (e.isExact || e.isJournal || startsWithDate(e.text)) && findStampEnd(e.text) >= 0; e.hasOwnStamp {
		e.headerCount++
	}
}

func (e *envelope) setPayload(payload []byte) {
	const tabWidth, escapedTab = 8, "#011" // as rsyslog writes it
	e.payload, e.text, e.indent = payload, payload, 0
	for len(e.text) > 0 {
		switch {
		case e.text[0] == ' ':
			e.text, e.indent = e.text[1:], e.indent+1
		case e.text[0] == '\t':
			e.text, e.indent = e.text[1:], e.indent+tabWidth
		case e.text[0] == '#' && bytes.HasPrefix(e.text, []byte(escapedTab)):
			e.text, e.indent = e.text[len(escapedTab):], e.indent+tabWidth
		default:
			for e.text[len(e.text)-1] == ' ' {
				e.text = e.text[:len(e.text)-1]
			}
			return
		}
	}
}

func (e *envelope) addSource(name []byte) { e.source = xxh3.HashSeed(name, e.source) | 1 }

// cutJSON unwraps a line of Docker's json-file driver, of a shipper that keeps its "log" key, or of journalctl -o json.
func (e *envelope) cutJSON() bool {
	line := e.payload
	if len(line) == 0 || line[0] != '{' {
		return false
	}
	paths := []string{"log", "stream", "kubernetes.container_name", "kubernetes.pod_name", "container_id"}
	if !bytes.Contains(line, []byte(`"log":`)) {
		if !bytes.Contains(line, []byte(`"MESSAGE"`)) {
			return false
		}
		paths = []string{"MESSAGE", "_HOSTNAME", "_PID"}
	}
	fields := gjson.GetManyBytes(line, paths...)
	if fields[0].Type != gjson.String {
		return false
	}
	for _, name := range fields[1:] {
		e.addSource([]byte(name.Raw))
	}
	e.payload = bytes.TrimRight([]byte(fields[0].Str), "\r\n")
	return true
}

// cutContainerName removes "web-1  | " of Docker Compose, or "[pod/web/app] " of kubectl --prefix.
func (e *envelope) cutContainerName() {
	if len(e.payload) == 0 || !isLetter(e.payload[0]) && e.payload[0] != '[' {
		return
	}
	name, rest := cutField(e.payload)
	if padded := bytes.TrimLeft(rest, " "); bytes.HasPrefix(padded, []byte("| ")) || string(padded) == "|" {
		if startsWithLevel(name) {
			return
		}
		rest = padded[min(2, len(padded)):]
	} else if !bytes.HasPrefix(name, []byte("[pod/")) {
		return
	}
	e.addSource(name)
	e.payload = rest
}

// cutStampedPrefix removes a leading time stamp, with the stream of a CRI line or the host and the tag of a syslog line.
func (e *envelope) cutStampedPrefix() {
	end := findStampEnd(e.payload)
	if end < 0 {
		return
	}
	stamp := e.payload[:end]
	e.headerCount++
	e.payload = e.payload[min(end+1, len(e.payload)):]
	// Container runtimes and CI services write RFC 3339 in UTC, with a fraction.
	e.isExact = stamp[len(stamp)-1] == 'Z' && len(stamp) > len("2006-01-02T15:04:05.000Z")
	if bytes.HasPrefix(e.payload, []byte("std")) && e.cutStream() {
		return
	}
	e.cutTag(isLetter(stamp[0]) && !startsWithLevel(stamp))
}

// cutStream removes "stdout F " of a CRI line.
func (e *envelope) cutStream() bool {
	stream, rest := cutField(e.payload)
	flag, text := cutField(rest)
	if string(stream) != "stdout" && string(stream) != "stderr" || string(flag) != "F" && string(flag) != "P" {
		return false
	}
	e.addSource(stream)
	e.payload, e.isExact, e.isPartial = text, true, flag[0] == 'P'
	return true
}

// cutTag removes "host tag[811]: " of syslog, or "811 812 E Tag: " of logcat. A syslog tag needs no process id after a month's name.
func (e *envelope) cutTag(afterMonth bool) {
	const maxTagEnd, logcatFieldCount = 128, 4
	colon := bytes.IndexByte(e.payload[:min(len(e.payload), maxTagEnd)], ':')
	if colon < 1 || colon+1 < len(e.payload) && e.payload[colon+1] != ' ' {
		return
	}
	prefix := e.payload[:colon]
	hasProcessID, mayBeLogcat := endsInProcessID(prefix), !isLetter(prefix[0])
	if !hasProcessID && !afterMonth && !mayBeLogcat || startsWithLevel(prefix) {
		return
	}
	fieldCount := 0
	for i, c := range prefix {
		if c != ' ' && (i == 0 || prefix[i-1] == ' ') {
			fieldCount++
		}
	}
	isSyslog := hasProcessID && fieldCount <= 2 || afterMonth && fieldCount == 2
	if isSyslog || fieldCount == logcatFieldCount && isDigit(bytes.TrimLeft(prefix, " ")[0]) {
		e.addSource(prefix)
		e.payload, e.isExact, e.isJournal = e.payload[min(colon+2, len(e.payload)):], false, isSyslog
	}
}

// endsInProcessID accepts a tag such as "sshd[811]" or Heroku's "app[web.1]".
func endsInProcessID(text []byte) bool {
	n := len(text)
	if n < 2 || text[n-1] != ']' || !isDigit(text[n-2]) {
		return false
	}
	bracket := bytes.LastIndexByte(text, '[')
	return bracket > 0 && text[bracket-1] != ' '
}

// cutField cuts text at its first space.
func cutField(text []byte) (field, rest []byte) {
	field, rest, _ = bytes.Cut(text, []byte(" "))
	return field, rest
}

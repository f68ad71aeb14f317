// Package traffic analyses the requests that a web server answered: totals
// ([Summary]), requests by client ([CountHosts]), and visits ([Visits]) with
// the feature vectors by which they are clustered ([Features]).
//
// No result depends on the order of the requests.
package traffic

import (
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// UnknownSize is the value of [Request.Bytes] when the log gives no size.
const UnknownSize = -1

// Request is one line of an access log. A text field that the log lacks, or
// gives as "-", is empty. Text is not always valid UTF-8.
type Request struct {
	// Client is the address or host name that asked, without a port; "-" if
	// the server did not know it.
	Client string
	// Time is in the zone in which it was logged.
	Time   time.Time
	Method string
	// Path is the target up to any "?", with its percent escapes as sent.
	Path     string
	Query    string
	Protocol string
	// Status is 0 if no response was sent or none was logged.
	Status int
	// Bytes is the size of the response, or [UnknownSize].
	Bytes    int64
	Referrer string
	Agent    string
	// Site is the virtual host that was asked.
	Site string
	// Malformed marks a request line that was not HTTP, such as an empty one
	// or a TLS handshake. Path then holds all of it.
	Malformed bool
}

// Clone returns a copy of r that shares no memory with the line it came from.
func (r *Request) Clone() Request {
	c := *r
	texts := [...]*string{&c.Client, &c.Method, &c.Path, &c.Query, &c.Protocol, &c.Referrer, &c.Agent, &c.Site}
	size := 0
	for _, text := range texts {
		size += len(*text)
	}
	var all strings.Builder
	all.Grow(size)
	for _, text := range texts {
		from := all.Len()
		all.WriteString(*text)
		*text = all.String()[from:]
	}
	return c
}

// escapedLetters matches the percent escapes of characters beyond ASCII.
var escapedLetters = regexp.MustCompile(`(?i)(%[89a-f][0-9a-f])+`)

// ReadablePath returns a path as a browser shows it, with its letters beyond ASCII
// unescaped. Other escapes stay, since "%2F" is not "/".
func ReadablePath(path string) string {
	return escapedLetters.ReplaceAllStringFunc(path, func(escapes string) string {
		letters, _ := url.PathUnescape(escapes)
		if !utf8.ValidString(letters) || strings.ContainsFunc(letters, func(r rune) bool { return !unicode.IsPrint(r) }) {
			return escapes
		}
		return letters
	})
}

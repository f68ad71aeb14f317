package connect

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

const hidden = "[hidden]"

// Secret is a password that never prints, whatever the verb or encoding, and also
// from an unexported field. The zero value is empty.
type Secret struct{ text *string }

// NewSecret wraps a password.
func NewSecret(text string) Secret { return Secret{&text} }

// Reveal returns the password, for a client library alone.
func (s Secret) Reveal() string {
	if s.text == nil {
		return ""
	}
	return *s.text
}

// Format implements [fmt.Formatter].
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hidden) }

// MarshalText stands in for the password in JSON, TOML and logs.
func (Secret) MarshalText() ([]byte, error) { return []byte(hidden), nil }

// Basic returns the user and the password as HTTP's Basic authentication sends them.
func (s Settings) Basic() string {
	return base64.StdEncoding.EncodeToString([]byte(s.User + ":" + s.Password.Reveal()))
}

// Hide returns a server's error without the password, since a server or a proxy may
// repeat what it was sent.
func (s Settings) Hide(err error) error {
	password := s.Password.Reveal()
	if password == "" {
		return err
	}
	if text := strings.NewReplacer(s.Basic(), hidden, password, hidden).Replace(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

const (
	// plainAddress is HOST:PORT and a path. It ends its URL, so a later @ is no part of that.
	plainAddress = `(?:\[[\w:.]+\]|[\w.-]+):\d+(?:[/,][^\s@]*)?[:;"]?(?:\s|$)`
	// A password may hold any character, so all up to the line's last @ is taken for it.
	userInfo = `[^/\s:]*:.*@|[^/\s:]+@`
)

var (
	afterScheme = regexp.MustCompile(`:/+(?:` + plainAddress + `|` + userInfo + `)`)
	secretQuery = regexp.MustCompile(`(?i)([?&][\w.-]*(?:pass|pwd|secret|token|key|sig|credential)[\w.-]*=)[^\s"]*`)
)

// Redact hides the passwords and tokens of any URLs in text, such as an error that
// quotes an argument.
func Redact(text string) string {
	text = afterScheme.ReplaceAllStringFunc(text, func(url string) string {
		if !strings.HasSuffix(url, "@") {
			return url
		}
		return strings.TrimSuffix(url, strings.TrimLeft(url[1:], "/")) + hidden + "@"
	})
	return secretQuery.ReplaceAllString(text, "${1}"+hidden)
}

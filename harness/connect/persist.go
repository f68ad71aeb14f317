package connect

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"time"
)

type finalError struct{ error }

// Final marks an error that trying again cannot cure, such as a wrong password.
func Final(err error) error { return finalError{err} }

type noteKey struct{}

// WithNotes returns a context under which note, unless nil, is told of a server that has
// failed for about a second, or been silent for a third of its time-out. Any goroutine
// may call it.
func WithNotes(ctx context.Context, note func(string)) context.Context {
	return context.WithValue(ctx, noteKey{}, note)
}

// Note passes text to the function that was given to [WithNotes], if there is one.
func Note(ctx context.Context, text string) {
	if note, _ := ctx.Value(noteKey{}).(func(string)); note != nil {
		note(text)
	}
}

var errSilent = errors.New("it does not answer")

// Persist calls try until it succeeds, fails for good, or has had the whole time-out.
// An error starts with server, which names it, and holds no password. try must be safe
// to repeat.
func (s Settings) Persist(ctx context.Context, server string, try func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	var told sync.Once
	tell := func(why error) {
		told.Do(func() { Note(ctx, fmt.Sprintf("%s: %v; trying for up to %v", server, why, s.Timeout)) })
	}
	defer time.AfterFunc(max(s.Timeout/3, time.Second), func() { tell(errSilent) }).Stop()

	const firstPause, longestPause = 25 * time.Millisecond, 800 * time.Millisecond
	last := errSilent
	for pause := firstPause; limited.Err() == nil; pause = min(2*pause, longestPause) {
		err := try(limited)
		if final, ok := errors.AsType[finalError](err); ok {
			return fmt.Errorf("%s: %w", server, s.Hide(final.error))
		} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
			return fmt.Errorf("%s: %w", server, err)
		} else if err == nil {
			return nil
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			last = s.Hide(err)
		}
		if pause == longestPause && limited.Err() == nil {
			tell(last)
		}
		select {
		case <-limited.Done():
		case <-time.After(pause):
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("%s: gave up after %v: %w", server, s.Timeout, last)
}

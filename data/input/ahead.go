package input

import (
	"context"
	"io"
)

// ReadAhead has a goroutine decompress, and decode UTF-16, while the caller works on
// earlier lines. It does nothing for a plain file. Call it once at most.
func (r *Reader) ReadAhead() {
	if r.packing == "" && !r.recoded {
		return
	}
	const depth = 8
	a := &ahead{full: make(chan piece, depth), free: make(chan []byte, depth), piece: piece{fraction: r.Fraction()}, ctx: r.ctx}
	for range depth - 1 {
		a.free <- nil
	}
	source, done := r.source, make(chan struct{})
	go func() {
		defer close(done)
		for err := error(nil); err == nil; {
			select {
			case buf := <-a.free:
				buf, err = r.readPiece(source, buf)
				a.full <- piece{buf, r.storedFraction(), err}
			case <-r.ctx.Done():
				return
			}
		}
	}()
	r.source, r.closers = a, append(r.closers, func() { r.stop(); <-done })
}

// readPiece fills buf or, from a pipe, reads what has come.
func (r *Reader) readPiece(source io.Reader, buf []byte) (_ []byte, err error) {
	if buf == nil {
		buf = make([]byte, ChunkSize)
	}
	for buf = buf[:0]; err == nil && len(buf) < cap(buf) && (len(buf) == 0 || !r.live); {
		var n int
		n, err = source.Read(buf[len(buf):cap(buf)])
		buf = buf[:len(buf)+n]
	}
	return buf, err
}

// piece is some text, how far the stored bytes had then been read, and any error after it.
type piece struct {
	text     []byte
	fraction float64
	err      error
}

// ahead reads the pieces that another goroutine fills.
type ahead struct {
	ctx  context.Context
	full chan piece
	free chan []byte
	piece
	at int
}

func (a *ahead) Read(p []byte) (int, error) {
	for a.at == len(a.text) {
		if a.err != nil {
			return 0, a.err
		}
		a.free <- a.text
		select {
		case a.piece = <-a.full:
		case <-a.ctx.Done():
			a.piece = piece{err: context.Cause(a.ctx)}
		}
		a.at = 0
	}
	n := copy(p, a.text[a.at:])
	a.at += n
	return n, nil
}

package stream

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/table"
)

// openFollowed opens the first file of a followed path that has rows.
func (s *source) openFollowed(ctx context.Context, path string) (origin input.Origin, err error) {
	options := input.FollowOptions{Encoding: s.options.Encoding, From: s.counted.File, OnNote: func(note string) { s.note("%s", note) }}
	if s.follower, err = input.Follow(ctx, path, options); err != nil {
		return 0, err
	}
	for s.scanner == nil {
		in, nextOrigin, err := s.follower.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return 0, err
		}
		origin, s.name = max(origin, nextOrigin), in.Name()
		switch {
		case s.cursor.Sample == nil:
			err = s.scanFirst(in)
		case origin == input.Resumed:
			_, err = s.scanSuccessor(in, string(s.counted.Carry))
		default:
			_, err = s.scanSuccessor(in, "")
		}
		if err != nil && !errors.Is(err, table.ErrNoRows) {
			return 0, err
		}
	}
	return origin, nil
}

// scanFirst learns the layout that later files share.
func (s *source) scanFirst(in *input.Reader) (err error) {
	if s.scanner, err = table.ScanGrowing(in, s.options); err != nil {
		return err
	}
	s.report = s.scanner.Report
	s.cursor.Sample = new(s.scanner.Sample(s.options))
	return nil
}

// scanSuccessor scans a file with the stored layout, and reports whether it completes remainder.
func (s *source) scanSuccessor(in *input.Reader, remainder string) (joined bool, err error) {
	options := s.options
	options.Match, options.Columns = new(s.report.Schema), nil
	next, err := table.ScanSuccessor(in, *s.cursor.Sample, remainder, options)
	if err != nil {
		return false, err
	}
	if next.Relearnt {
		s.cursor.Sample = new(next.Sample(options))
	}
	s.scanner, s.nonRows = next.GrowingScanner, 0
	return next.Joined, nil
}

// rotate moves from a followed file that has ended to the next. It returns io.EOF if the follower has stopped.
func (s *source) rotate() error {
	remainder, err := s.scanner.Remainder()
	if err != nil {
		return err
	}
	if s.follower.Stopped() {
		if strings.TrimSpace(remainder) != "" {
			s.note("the last line that was read of %s is incomplete, and is not counted yet", s.name)
		}
		return io.EOF
	}
	in, origin, err := s.follower.Next()
	if err != nil {
		return err
	}
	next := *s
	joined, err := next.scanSuccessor(in, remainder)
	if err == nil && !joined {
		err = s.readRemainder()
	}
	if err != nil {
		return err
	}
	for _, note := range s.report.Notes {
		s.note("%s", note)
	}
	s.scanner.Close()
	s.scanner, s.nonRows = next.scanner, next.nonRows
	s.name, s.report.Notes = in.Name(), nil
	s.cursor.Sample = next.cursor.Sample
	s.cursor.startInput()
	if s.countedRows = 0; joined {
		s.cursor.Carry = []byte(remainder)
	}
	if origin == input.Replaced && !joined {
		return s.skipReplayed()
	}
	return nil
}

package stream

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/quarry/quarry/algos/stream/topology"
	"github.com/quarry/quarry/harness/kafka"
)

// topicSource turns a topic's parts into batches. It goes in rounds, each up to the
// ends that the partitions had at its start.
type topicSource struct {
	topic  *kafka.Topic
	merger *topology.Merger
	supply supplier
	sink   collector
	drain  bool
	note   func(string, ...any)

	ends     []int64
	finished bool // the round
	given    []topology.Position
}

func (s *topicSource) next(ctx context.Context) (batch, error) {
	const noteAfter = 2 * kafka.SessionTimeout
	worked, checked, noted := time.Now(), time.Now(), false
	for {
		// The brokers are also asked during a long wait, so that their absence is noticed.
		if newRound := s.ends == nil || s.finished && !s.drain; newRound || time.Since(checked) > time.Second {
			ends, err := s.topic.Ends(ctx, offsetsOf(s.merger.Positions())...)
			if err != nil {
				return batch{}, err
			}
			if checked = time.Now(); newRound {
				s.merger.Grow(len(ends))
				s.ends = ends
			}
		}
		filled, lost, err := s.supply.fill(ctx, s.merger, s.ends)
		if err != nil {
			return batch{}, err
		} else if lost && s.given != nil {
			return batch{positions: s.given}, nil // which has the state saved again
		}
		awaited, finished := s.merger.Merge(s.ends, &s.sink)
		s.finished = finished
		if b, err := s.collect(); b.positions != nil || err != nil {
			return b, err
		}
		if filled || finished && noted {
			worked, noted = time.Now(), false
		} else if err := backOff(ctx, worked); err != nil {
			return batch{}, err
		}
		if finished {
			checked = time.Now()
		} else if !noted && time.Since(worked) > noteAfter && awaited >= 0 {
			s.note("waiting for partition %d of %v: is a local stage running, with the same --group?", awaited, s.topic)
			noted = true
		}
	}
}

// collect returns a batch if there is one, and with it io.EOF if it is the last.
func (s *topicSource) collect() (b batch, err error) {
	if s.finished && s.drain || s.sink.satisfied {
		s.sink.closeWindow()
		err = io.EOF
	}
	if positions := s.merger.Positions(); len(s.sink.open.summaries) == 0 && (err != nil || !slices.Equal(positions, s.given)) {
		b, s.sink.batch = s.sink.batch, batch{}
		b.positions, s.given = positions, positions
	}
	return b, err
}

// collector gathers merged items into a batch.
type collector struct {
	batch batch
	topic string
	// For rows. If wanted is positive, the collector is satisfied with so many.
	cols      int
	timed     bool
	wanted    int64
	satisfied bool
	// For summaries: the rows that close a window, and the window that is open.
	window int64
	open   merged
}

// merged is the summaries that make a window.
type merged struct {
	summaries [][]byte
	rows      int64
}

// expiry is some offsets of a partition that were deleted unread.
type expiry struct {
	partition int
	offsets   int64
}

func (c *collector) Item(p *topology.Part, i int) (room bool) {
	const mostValues = 1 << 16
	if c.window > 0 {
		c.open = merged{append(c.open.summaries, p.Summaries[i].Encoded), c.open.rows + p.Summaries[i].Rows}
		if room = c.open.rows < c.window; !room {
			c.closeWindow()
		}
		return room
	}
	b := &c.batch
	if b.rows.Cols, b.rows.Data = c.cols, append(b.rows.Data, p.Values[i*c.cols:][:c.cols]...); c.timed {
		b.times = append(b.times, time.UnixMicro(p.Stamps[i]))
	}
	c.wanted--
	c.satisfied = c.wanted == 0
	return !c.satisfied && len(b.rows.Data) < mostValues
}

func (c *collector) closeWindow() {
	if c.open.rows > 0 {
		c.batch.windows, c.open = append(c.batch.windows, c.open), merged{}
	}
}

func (c *collector) Fault(partition int, f topology.Fault) {
	var message string
	if f.Why != "" {
		message = fmt.Sprintf("topic %s, partition %d, offset %d: %s", c.topic, partition, f.Offset, f.Why)
	}
	c.batch.faults = append(c.batch.faults, fault{Message: message})
}

func (c *collector) Expired(partition int, offsets int64) {
	c.batch.expired = append(c.batch.expired, expiry{partition, offsets})
}

package stream

import (
	"slices"
	"time"

	"github.com/quarry/quarry/algos/rows"
)

const (
	// A window closes early at this many rows or values, whatever its span.
	mostWindowRows   = 1 << 17
	mostWindowValues = 1 << 23
	// After this many successive rows from before the horizon, it is the clock that is wrong.
	mostBehind = 100
)

// window is the rows that are labelled together.
type window struct {
	rows       rows.Block
	start, end int64     // on the clock
	closed     time.Time // end, in the stream's own time
	// A window that is merged from summaries stands for a number of points. Its grain is as a pane's.
	merged        bool
	points, grain float64
}

// cutter divides a stream into windows. A late row joins the open window.
type cutter struct {
	Pending rows.Block
	Opened  bool
	// End is when the open window closes. For rows it is where the last one did.
	End int64
	// Offset turns the stream's times into the clock, which never goes back.
	Offset int64
	// Doubted says that the last pending row, at Leap, is more than a horizon ahead.
	// The clock follows only if the next row is too.
	Doubted bool
	Leap    int64
	Behind  int
	Late    int64
}

func (c *cutter) room() int {
	return max(1, min(mostWindowRows, mostWindowValues/c.Pending.Cols)) - c.Pending.Len()
}

// cut closes the first n pending rows.
func (c *cutter) cut(p Parameters, n int) window {
	w := window{rows: c.Pending.Slice(0, n), start: c.End, points: float64(n)}
	c.Pending.Data = append([]float64(nil), c.Pending.Data[n*c.Pending.Cols:]...)
	if p.Timed() {
		w.start, w.closed = c.End-p.Window.ticks(), time.UnixMicro(c.End-c.Offset).UTC()
	} else {
		c.End += int64(n)
	}
	w.end = c.End
	return w
}

func (c *cutter) addRows(p Parameters, data rows.Block) (closed []window) {
	for data.Len() > 0 {
		room := int(min(int64(c.room()), p.Window.Rows-int64(c.Pending.Len())))
		n := min(room, data.Len())
		next, rest := data.Slice(0, n).Data, data.Slice(n, data.Len())
		// A whole window needs no copy if it will have left the horizon before the caller has its rows back.
		if c.Pending.Len() == 0 && !p.Paper && int64(rest.Len()) >= p.Horizon.Rows+p.Window.Rows {
			c.Pending.Data = slices.Clip(next)
		} else {
			c.Pending.Data = append(c.Pending.Data, next...)
		}
		data = rest
		if n == room {
			closed = append(closed, c.cut(p, c.Pending.Len()))
		}
	}
	return closed
}

func (c *cutter) addTimed(p Parameters, row []float64, at time.Time, closed []window) []window {
	now, width, horizon := at.UnixMicro()+c.Offset, p.Window.ticks(), p.Horizon.ticks()
	if !c.Opened {
		c.Opened, c.End = true, endOf(now, width)
	}
	if c.Doubted && now >= c.End+horizon {
		c.Leap = min(c.Leap, now)
		closed = c.leap(p, closed)
	} else if c.Doubted {
		c.Doubted = false
		c.Late++
	}
	if c.room() <= 0 {
		closed = append(closed, c.cut(p, c.Pending.Len()))
	}
	if c.Behind++; now >= c.End-width-horizon {
		c.Behind = 0
	}
	switch {
	case now >= c.End+horizon:
		c.Doubted, c.Leap = true, now
	case now >= c.End:
		closed = c.advance(p, c.Pending.Len(), now, closed)
	case c.Behind == mostBehind:
		c.Offset, c.Behind = c.Offset+c.End-endOf(now, width), 0
		c.Late++
	case now < c.End-width:
		c.Late++
	}
	c.Pending.Data = append(c.Pending.Data, row...)
	return closed
}

// leap believes the doubted row.
func (c *cutter) leap(p Parameters, closed []window) []window {
	c.Doubted = false
	return c.advance(p, c.Pending.Len()-1, c.Leap, closed)
}

// advance closes n rows, and opens the window that holds now.
func (c *cutter) advance(p Parameters, n int, now int64, closed []window) []window {
	if n > 0 {
		closed = append(closed, c.cut(p, n))
	}
	c.End = endOf(now, p.Window.ticks())
	return closed
}

// flush closes what is pending. A doubted row that nothing refutes is believed.
func (c *cutter) flush(p Parameters) (closed []window) {
	if c.Doubted {
		closed = c.leap(p, nil)
	}
	if c.Pending.Len() > 0 {
		closed = append(closed, c.cut(p, c.Pending.Len()))
	}
	return closed
}

// endOf returns the first multiple of width after now.
func endOf(now, width int64) int64 { return now - (now%width+width)%width + width }

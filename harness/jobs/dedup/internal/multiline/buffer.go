package multiline

// Buffer joins the lines of each event, and passes the events on in order of their first line.
type Buffer struct {
	// Visit receives each event: its first line, and the others without their prefix. It must not keep the bytes.
	Visit func(event []byte)
	// IsStrict is as in [Assembler], and leaves every line verbatim.
	IsStrict bool

	assembler Assembler
	// pending is a ring of the events from index first on, which later lines may still join.
	pending      []pendingEvent
	first, count int
}

type pendingEvent struct {
	text     []byte
	lastLine int
}

func (b *Buffer) at(event int) *pendingEvent { return &b.pending[event&(len(b.pending)-1)] }

// Add takes the next line, without its line end.
func (b *Buffer) Add(text []byte) {
	b.assembler.IsStrict = b.IsStrict
	line := b.assembler.Add(text)
	if !line.Continues {
		b.addEvent()
	}
	event := b.at(line.Event)
	switch {
	case !line.Continues:
		event.text = append(event.text[:0], text...)
	case b.IsStrict:
		event.text = append(append(event.text, '\n'), text...)
	case line.IsRemainder:
		event.text = append(event.text, line.Text...)
	case line.IsIndented:
		event.text = append(append(event.text, "\n\t"...), line.Text...)
	default:
		event.text = append(append(event.text, '\n'), line.Text...)
	}
	event.lastLine = b.assembler.lineCount
	for b.at(b.first).lastLine+Window <= b.assembler.lineCount {
		b.visitFirst()
	}
}

// Flush passes on the remaining events, after the last line.
func (b *Buffer) Flush() {
	for b.count > 0 {
		b.visitFirst()
	}
}

func (b *Buffer) addEvent() {
	if b.count == len(b.pending) {
		grown := make([]pendingEvent, max(2*Window, 2*b.count))
		for event := b.first; event < b.first+b.count; event++ {
			grown[event&(len(grown)-1)] = *b.at(event)
		}
		b.pending = grown
	}
	b.count++
}

func (b *Buffer) visitFirst() {
	const maxReusedBytes = 64 << 10
	event := b.at(b.first)
	b.Visit(event.text)
	if cap(event.text) > maxReusedBytes {
		event.text = nil
	}
	b.first++
	b.count--
}

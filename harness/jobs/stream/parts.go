package stream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"slices"
	"strings"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/algos/stream"
	"github.com/quarry/quarry/algos/stream/topology"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/kafka"
)

// setupVersion covers a setup and the parts that are made under it.
const setupVersion = 1

// setup is all that a local stage needs to know. The global one hands it out.
type setup struct {
	Version    int
	TopicID    string
	Messages   table.Messages
	Parameters stream.Parameters
	// ShareRows is the rows in a summary, which are scaled first. If it is 0, a part
	// holds the rows themselves.
	ShareRows int
	Scaler    scale.Scaler
	// Drain says that a short share is not to wait for more rows.
	Drain bool
}

func encodePart(p *topology.Part) ([]byte, error) {
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(p)
	return encoded.Bytes(), err
}

// decodePart is false unless the part has the shape of one that was made under s.
func (s setup) decodePart(encoded string, partitions int) (p *topology.Part, ok bool) {
	p = new(topology.Part)
	if gob.NewDecoder(strings.NewReader(encoded)).Decode(p) != nil || p.Partition < 0 || p.Partition >= partitions || len(p.Stamps) != len(p.Offsets) {
		return nil, false
	}
	if s.ShareRows > 0 {
		return p, len(p.Summaries) == len(p.Offsets)
	}
	return p, len(p.Values) == len(p.Offsets)*len(s.Messages.Schema.Columns)
}

// partMaker does a local stage's work. Any goroutine may use it.
type partMaker struct {
	setup
	topic  *kafka.Topic
	parser *table.MessageParser
	method stream.Staged
}

func newPartMaker(topic *kafka.Topic, s setup) (m *partMaker, err error) {
	m = &partMaker{setup: s, topic: topic}
	if m.parser, err = s.Messages.Parser(topic.String()); err == nil {
		m.method.Clusterer, err = stream.New(stream.Config{Parameters: s.Parameters})
	}
	return m, err
}

// make returns the next part of a partition, which is empty if there is nothing to read.
func (m *partMaker) make(ctx context.Context, partition int, from int64) (*topology.Part, error) {
	p, parser := &topology.Part{Partition: partition, From: from, To: from}, m.parser.Clone()
	for more := true; more; {
		run, err := m.topic.Read(ctx, partition, p.To)
		if err != nil {
			return nil, err
		}
		if run.Expired {
			if p.To == from {
				p.To, p.Expired = run.Next, run.Next-from
			}
			break
		}
		m.parse(p, parser, run.Messages)
		more = run.Next > p.To && len(p.Offsets)+len(p.Faults) < m.ShareRows
		p.To = run.Next
	}
	if m.ShareRows == 0 || len(p.Offsets) == 0 {
		return p, nil
	}
	return p, m.summarize(ctx, p)
}

func (m *partMaker) parse(p *topology.Part, parser *table.MessageParser, messages []kafka.Message) {
	p.Offsets, p.Stamps = slices.Grow(p.Offsets, len(messages)), slices.Grow(p.Stamps, len(messages))
	p.Values = slices.Grow(p.Values, len(messages)*len(m.Messages.Schema.Columns))
	timed := m.Parameters.Timed()
	for _, message := range messages {
		row, err := parser.Parse(message.Value)
		if err = cmp.Or(err, checkMagnitude(row.Values)); err != nil {
			if p.Faults = append(p.Faults, topology.Fault{Offset: message.Offset}); len(p.Faults) <= maxReported {
				p.Faults[len(p.Faults)-1].Why = err.Error()
			}
			continue
		}
		if !timed {
			row.Time = message.Time
		}
		p.Offsets, p.Stamps, p.Values = append(p.Offsets, message.Offset), append(p.Stamps, row.Time.UnixMicro()), append(p.Values, row.Values...)
	}
}

// summarize turns a part's rows into summaries. What is left after whole shares is read again.
func (m *partMaker) summarize(ctx context.Context, p *topology.Part) error {
	data := rows.Block{Cols: len(m.Messages.Schema.Columns), Data: p.Values}
	if whole := data.Len() - data.Len()%m.ShareRows; whole > 0 && whole < data.Len() {
		data, p.To = data.Slice(0, whole), p.Offsets[whole]
		p.Faults = slices.DeleteFunc(p.Faults, func(f topology.Fault) bool { return f.Offset >= p.To })
	}
	if err := applyScale(m.Scaler, data); err != nil {
		return err
	}
	var shares []topology.Batch
	offsets, stamps := p.Offsets, p.Stamps
	p.Offsets, p.Stamps, p.Values = nil, nil, nil
	for from := 0; from < data.Len(); from += m.ShareRows {
		to := min(from+m.ShareRows, data.Len())
		shares = append(shares, topology.Batch{Rows: data.Slice(from, to)})
		p.Offsets, p.Stamps = append(p.Offsets, offsets[to-1]), append(p.Stamps, stamps[(from+to)/2])
	}
	return engine.Each(ctx, engine.Local{Workers: 1}, m.method.Local(engine.From(shares)), func(i int, encoded []byte) error {
		p.Summaries = append(p.Summaries, topology.Summary{Rows: int64(shares[i].Rows.Len()), Encoded: encoded})
		return nil
	})
}

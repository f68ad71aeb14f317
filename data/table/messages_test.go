package table

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func messagesOf(format string) (all [][]byte) {
	for i := range 40 {
		all = append(all, fmt.Appendf(nil, format, i+1, float64(i%7)+0.5, float64(i%5)+0.25))
	}
	return append(all, nil, []byte("\xff\x00"))
}

// parserOf learns, and then parses as another process would.
func parserOf(t testing.TB, first [][]byte, opts Options) (*MessageParser, []string) {
	var stored Messages
	learnt, report, err := LearnMessages("topic", first, opts)
	if encoded, _ := json.Marshal(learnt); err != nil || json.Unmarshal(encoded, &stored) != nil {
		t.Fatal(err)
	}
	p, err := stored.Parser("topic")
	if err != nil {
		t.Fatal(err)
	}
	return p.Clone(), report.Columns
}

func TestEveryFormOfMessageGivesTheSameRow(t *testing.T) {
	for format, columns := range map[string]string{
		`{"id":%d,"x":%v,"y":%v}`: "x y",
		"{\n \"id\": %d, \"note\": \"a,\\\"\\n\",\n \"at\": {\"x\": \"%v\", \"v\": [%v]}\n}\n": "at.x at.v.1",
		`[%[2]v, %[3]v]`:  "column 1 column 2",
		"%[2]v,%[3]v\r\n": "column 1 column 2",
		"s%d\t%v\t%v":     "column 2 column 3",
	} {
		first := messagesOf(format)
		p, got := parserOf(t, first, Options{})
		if row, err := p.Parse(first[3]); err != nil || !slices.Equal(row.Values, []float64{3.5, 3.25}) || strings.Join(got, " ") != columns {
			t.Errorf("%s: columns %q, row %v, %v", format, got, row, err)
		}
	}
}

func TestValuesThatAreNotReadAreNotKept(t *testing.T) {
	for _, c := range []struct {
		header, format string
		opts           Options
	}{
		{"", ` {"who": {"token": "hunter2\u00e9%d", "pin": [987654]}, "x": %v, "y": %v}`, Options{Columns: []string{"x", "y"}}},
		{"", `{"when":%d,"x":%v,"y":%v,"token":"hunter2"}`, Options{Time: "when"}},
		{"", `hunter2-%d,%v,%v,"a, ""hunter2"""`, Options{}},
		{"when;x;y;pin", "%d;%v;%v;987654", Options{Time: "when", Columns: []string{"x", "y"}}},
	} {
		first := append([][]byte{[]byte(c.header)}, messagesOf(c.format)...)
		learnt, _, err := LearnMessages("topic", first, c.opts)
		if kept := strings.Join(learnt.Sample, "\n"); err != nil || strings.Contains(kept, "hunter2") || strings.Contains(kept, "987654") {
			t.Errorf("%s: kept %.100s, %v", c.format, kept, err)
		}
		p, _ := parserOf(t, first, c.opts)
		if row, err := p.Parse(first[4]); err != nil || !slices.Equal(row.Values, []float64{3.5, 3.25}) {
			t.Errorf("%s: row %v, %v", c.format, row, err)
		}
	}
}

func TestBadMessagesSayWhy(t *testing.T) {
	documents, _ := parserOf(t, messagesOf(`{"when":%d,"x":%v,"y":%v}`), Options{Time: "When", Columns: []string{"y", "x"}})
	lines, _ := parserOf(t, append([][]byte{[]byte("when;x;y")}, messagesOf("%d;%v;%v")...), Options{Time: "when", Columns: []string{"y", "x"}})
	for p, cases := range map[*MessageParser]map[string]string{
		documents: {``: "empty", `{"x":1`: "not a JSON", `{"when":1,"x":null,"y":2}`: `"x" has no value`, `{"when":1,"x":1e999,"y":2}`: "not a finite", `{}`: "no row"},
		lines:     {"when;x;y": "no row", "1;2": "2 fields", "1;2;3\n1;2;3": "several lines", "soon;2;3": "not a date"},
	} {
		for message, why := range cases {
			if _, err := p.Parse([]byte(message)); err == nil || !strings.Contains(err.Error(), why) {
				t.Errorf("%q gave %v", message, err)
			}
		}
	}
	for p, message := range map[*MessageParser]string{documents: `{"y":3,"new":true,"x":2,"when":60}`, lines: "60;2;3"} {
		if row, err := p.Parse([]byte(message)); err != nil || !slices.Equal(row.Values, []float64{3, 2}) || row.Time.Unix() != 60 {
			t.Errorf("%s gave %v, %v", message, row, err)
		}
	}
	if _, _, err := LearnMessages("topic", [][]byte{{0, 0, 0, 0, 1, 9}}, Options{}); err == nil || !strings.Contains(err.Error(), "neither JSON") {
		t.Errorf("binary messages gave %v", err)
	}
}

func FuzzMessages(f *testing.F) {
	f.Add([]byte(`{"x":1,"y":"2"}`))
	f.Add([]byte(`1,"2`))
	documents, _ := parserOf(f, messagesOf(`{"x":%[2]v,"y":%[3]v}`), Options{})
	lines, _ := parserOf(f, messagesOf("%[2]v,%[3]v"), Options{})
	f.Fuzz(func(t *testing.T, message []byte) {
		parsers := []*MessageParser{documents, lines}
		if learnt, _, err := LearnMessages("topic", [][]byte{message, message}, Options{}); err == nil {
			own, err := learnt.Parser("topic")
			if err != nil {
				t.Fatal(err)
			}
			parsers = append(parsers, own)
		}
		for _, p := range parsers {
			if row, err := p.Parse(message); err == nil && slices.ContainsFunc(row.Values, func(v float64) bool { return math.IsNaN(v - v) }) {
				t.Errorf("the row is %v", row.Values)
			}
		}
	})
}

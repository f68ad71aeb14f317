package sim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

var unquotedUnit = regexp.MustCompile(`^[^=#]*=[\s[]*[0-9.]+\s*\pL`)

// document is a TOML file with the line of each key.
type document struct {
	name   string
	values map[string]any
	lines  map[string]int // by dotted key
}

func parseDocument(name string, data []byte) (document, error) {
	doc := document{name: name, lines: map[string]int{}}
	if err := toml.Unmarshal(data, &doc.values); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			if lines := bytes.Split(data, []byte("\n")); unquotedUnit.Match(lines[line-1]) {
				err = errors.New("a value with a unit needs quotes")
			}
			return doc, fmt.Errorf("%s:%d: %w", name, line, err)
		}
		return doc, fmt.Errorf("%s: %w", name, err)
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset(data); parser.NextExpression(); {
		expression := parser.Expression()
		path := slices.Clone(table)
		if expression.Kind != unstable.KeyValue {
			path = nil
		}
		for part := expression.Key(); part.Next(); {
			path = append(path, string(part.Node().Data))
			if key := strings.Join(path, "."); len(path) <= 2 && doc.lines[key] == 0 {
				doc.lines[key] = parser.Shape(part.Node().Raw).Start.Line
			}
		}
		if expression.Kind != unstable.KeyValue {
			table = path
		}
	}
	return doc, nil
}

// keysOf returns a table's keys in the file's order.
func (d document) keysOf(prefix string, table map[string]any) []string {
	return slices.SortedFunc(maps.Keys(table), func(a, b string) int {
		return cmp.Or(d.lines[prefix+a]-d.lines[prefix+b], cmp.Compare(a, b))
	})
}

func (d document) errorAt(key string, err error) error {
	table, _, _ := strings.Cut(key, ".") // the keys of an inline table are on its line
	return fmt.Errorf("%s:%d: %q: %w", d.name, cmp.Or(d.lines[key], d.lines[table]), key, err)
}

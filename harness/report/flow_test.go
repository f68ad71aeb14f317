package report

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"unicode"
)

const loop = `flowchart TD
    read["Read [all]<br/>rows"] --> test{Is a < b?}
    %% a remark
    subgraph w ["Each worker"]
        work(Work)
    end
    test -->|no| work --> test
    test -- yes --> done`

func TestParseFlow(t *testing.T) {
	want := "&{[{read Read [all] rows  false} {test Is a < b?  true} {work Work Each worker false} {done done  false}] " +
		"[{0 1 } {1 2 no} {2 1 } {1 3 yes}]}"
	if got := fmt.Sprint(parseFlow(loop)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, other := range []string{"", "flowchart TD", "sequenceDiagram\na->>b: hello", "flowchart TD\na & b --> c", "flowchart TD\na -->", loop + "\ndone --> w"} {
		if f := parseFlow(other); f != nil {
			t.Errorf("%q gives %v", other, f)
		}
	}
}

func FuzzDrawFlow(f *testing.F) {
	f.Add(loop)
	f.Add("graph LR\na[\"</text><script>\"] --> a --> b\na -->|again| b")
	f.Fuzz(func(t *testing.T, mermaid string) {
		flow := parseFlow(mermaid)
		if flow == nil || strings.ContainsFunc(mermaid, func(r rune) bool { return r == unicode.ReplacementChar || r != '\n' && !unicode.IsPrint(r) }) {
			return // XML is stricter about characters than HTML.
		}
		var svg struct {
			Boxes  []struct{} `xml:"rect"`
			Arrows []struct{} `xml:"path"`
		}
		err := xml.Unmarshal([]byte(drawFlow(mermaid)), &svg)
		if err != nil || len(svg.Boxes) != len(flow.steps) || len(svg.Arrows) != len(flow.arrows) {
			t.Errorf("%v is drawn as %v (error %v)", flow, svg, err)
		}
	})
}

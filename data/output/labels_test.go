package output

import (
	"strings"
	"testing"
)

func TestMissingLabelDiffersFromEveryClass(t *testing.T) {
	for class, expected := range map[string]string{"EU": "label\nEU\nNA\n", "NA": "label\nNA\n\"\"\n"} {
		var content strings.Builder
		err := Labels{Values: []int{0}, Names: []string{class}, Skipped: []int{1}}.Write(&content)
		if err != nil || content.String() != expected {
			t.Errorf("got %q, %v, expected %q", &content, err, expected)
		}
	}
}

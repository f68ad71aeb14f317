package input

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestAPartitionIsReadOnlyFromItsOwnFile(t *testing.T) {
	content := strings.Repeat("one line\n", 1000)
	for _, size := range []int64{0, 2000} {
		for later, want := range map[string]error{
			content: nil, content + "more\n": nil, content[:8000]: errOtherFile, "": errOtherFile, strings.ToUpper(content): errOtherFile,
		} {
			path := write(t, content)
			parts, err := Split(t.Context(), path, "", size)
			if err := errors.Join(err, os.WriteFile(path, []byte(later), 0o600)); err != nil {
				t.Fatal(err)
			}
			if _, err := readLines(t.Context(), parts[len(parts)-1]); !errors.Is(err, want) {
				t.Errorf("%d bytes in parts of %d: got %v, want %v", len(later), size, err, want)
			}
		}
	}
}

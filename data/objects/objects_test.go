package objects_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/objects"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
)

// memory is a store for one goroutine.
type memory map[string][]byte

func (m memory) Size(_ context.Context, path string) (int64, error) {
	if m[path] == nil {
		return 0, fs.ErrNotExist
	}
	return int64(len(m[path])), nil
}

func (m memory) Read(_ context.Context, path string, offset, _ int64) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(m[path][offset:])), nil
}

func (m memory) Write(_ context.Context, path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	err := write(&content)
	if err == nil {
		m[path] = content.Bytes()
	}
	return err
}

func Example() {
	objects.Register("memory", memory{})
	err := output.Write("memory://bucket/points.csv.gz", func(w io.Writer) error {
		_, err := io.WriteString(w, "a,b\n1,2\n3,5\n")
		return err
	})
	if err != nil {
		fmt.Println(err)
	}
	t, err := table.Read(context.Background(), "memory://bucket/points.csv.gz", table.Options{})
	fmt.Println(t.X.RawMatrix().Data, err)
	// Output: [1 2 3 5] <nil>
}

func TestRangesOfAnObject(t *testing.T) {
	const path = "ranges://bucket/lines"
	want := strings.Repeat("one\nand two\n", 1000)
	store := memory{path: []byte(want)}
	objects.Register("ranges", store)
	parts, err := input.Split(t.Context(), path, "", 1000)
	if err != nil || len(parts) != 12 {
		t.Fatal(len(parts), err)
	}
	var got bytes.Buffer
	for _, part := range parts {
		r, err := part.Open(t.Context())
		if err == nil {
			_, err = got.ReadFrom(r)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if got.String() != want {
		t.Errorf("the ranges hold %d bytes of %d", got.Len(), len(want))
	}

	r, _ := parts[11].Open(t.Context())
	store[path] = store[path][:parts[11].Offset]
	if _, err := r.Next(nil); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("an object that was cut short gave %v", err)
	}
	if _, err := input.Open(t.Context(), path+"2", ""); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing object gave %v", err)
	}
	if err := output.Check([]string{path}, path); !errors.Is(err, output.ErrClash) {
		t.Errorf("writing over an input gave %v", err)
	}
}

// resized reports a size that differs from the content's.
type resized struct {
	memory
	size int64
}

func (r resized) Size(context.Context, string) (int64, error) { return r.size, nil }

func TestContentMustHaveTheReportedSize(t *testing.T) {
	const path = "resized://bucket/table.csv"
	for _, rowCount := range []int{3, 100_000} {
		content := []byte("a,b\n" + strings.Repeat("1,2\n", rowCount))
		for _, difference := range []int{-8, -1, 0, 1, 8} {
			objects.Register("resized", resized{memory{path: content}, int64(len(content) + difference)})
			if _, err := table.Read(t.Context(), path, table.Options{}); (err == nil) != (difference == 0) {
				t.Errorf("%d rows, size off by %d: got %v", rowCount, difference, err)
			}
		}
	}
}

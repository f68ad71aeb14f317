package table

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/algos/rows"
)

// checkRanges compares reading a file in some number of ranges with reading it whole.
func checkRanges(t *testing.T, e engine.Engine, path string, opts Options, ranges int64) {
	t.Helper()
	content, _ := os.ReadFile(path)
	opts.RangeBytes = int64(len(content))/ranges + 1
	want, wantErr := Read(t.Context(), path, opts)
	got, err := readByRanges(t, e, path, opts)
	if opts.Time == "" && (fmt.Sprint(err) != fmt.Sprint(wantErr) || !reflect.DeepEqual(got, want)) {
		t.Fatalf("%.300q in %d ranges:\n got %.500s, %v\nwant %.500s, %v", content, ranges, fmt.Sprintf("%+v", got), err, fmt.Sprintf("%+v", want), wantErr)
	}

	wantRecords, wantErr := allRecords(OpenRecords(t.Context(), path, opts))
	if wantErr != nil {
		return
	}
	parts, err := SplitRecords(t.Context(), e, path, opts)
	var records []Record
	for i := 0; i < len(parts) && err == nil; i++ {
		var some []Record
		some, err = allRecords(parts[i].OpenRecords(t.Context(), opts))
		records = append(records, some...)
	}
	if err != nil || !reflect.DeepEqual(records, wantRecords) {
		t.Fatalf("%.300q in %d ranges: %v\n got %.500s\nwant %.500s", content, ranges, err, fmt.Sprint(records), fmt.Sprint(wantRecords))
	}
}

func readByRanges(t *testing.T, e engine.Engine, path string, opts Options) (*Table, error) {
	kept, err := Keep(t.Context(), e, path, opts)
	if err != nil {
		return nil, err
	}
	ctx, got, above := engine.OnDriver(t.Context(), e), &Table{Report: kept.Report}, 0
	for _, run := range kept.Runs {
		skipped, _ := run.Skipped.Load(ctx)
		for _, row := range skipped {
			got.Skipped = append(got.Skipped, above+int(row))
		}
		above += run.Rows
	}
	x, err := kept.X.Load(ctx)
	var bounds rows.Bounds
	if bounds.Add(x); !reflect.DeepEqual(bounds, kept.X.Bounds) || kept.Skipped+kept.NonRows != len(got.Skipped) {
		return nil, fmt.Errorf("bounds %v for %v, or %d skipped for %v", kept.X.Bounds, bounds, kept.Skipped, got.Skipped)
	}
	got.X = x.Matrix()
	if err == nil {
		got.Labels, err = kept.Labels.Load(ctx)
	}
	return got, err
}

func allRecords(r *Records, err error) (all []Record, _ error) {
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		record.Fields = slices.Clone(record.Fields)
		all = append(all, record)
	}
}

// Most of these ranges start inside a quoted field, whose lines look like rows,
// like a footer or like faults.
func TestRangesThatStartInsideQuotes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var content strings.Builder
	content.WriteString("Report\n\nserial,note,a,b,kind\n")
	for i, serial := range random.Perm(200) {
		note := []string{"plain", "\"one\nx,1,2,3,y\ntwo\"", "\"a\nTotal,,1,2,\n\"\"b\"\"\n\"", "\"\n1,2\n\""}[random.IntN(4)]
		a := fmt.Sprint(random.Float64())
		if i%37 == 5 {
			a = "NA"
		}
		fmt.Fprintf(&content, "%d,%s,%s,%d,k%d\n", serial, note, a, random.IntN(9), i/90)
	}
	for _, end := range []string{"", "Total,,1,2,\n\nSource: us\n", "1,2\n", "200,x,oops,1,k\n"} {
		var traffic enginetest.Traffic
		checkRanges(t, enginetest.Remote{Traffic: &traffic}, write(t, content.String()+end), Options{Label: "kind"}, 11)
		if traffic.Submissions > 5 {
			t.Errorf("it took %d passes to read the rows and the records", traffic.Submissions)
		}
	}
}

func TestCleanTableTakesOnePass(t *testing.T) {
	var traffic enginetest.Traffic
	path := write(t, "a,b\n"+strings.Repeat("1.5,2\n3,4.25\n", 500))
	if _, err := Keep(t.Context(), enginetest.Remote{Traffic: &traffic}, path, Options{RangeBytes: 1000}); err != nil || traffic.Submissions != 1 {
		t.Errorf("%+v, %v", traffic, err)
	}
}

package table

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/data/input"
)

func TestScannerReportsBadRowsAndGoesOn(t *testing.T) {
	content := "id,a,b\n1,1,2\n2,oops,3\n3,4\n\n4,,5\n" + strings.Repeat("x", input.MaxLine+1) + "\n5,6,7\nTotal,11,17\n"
	s, err := Scan(t.Context(), write(t, content), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var got []string
	for row, err := s.Next(); !errors.Is(err, io.EOF); row, err = s.Next() {
		if bad, ok := errors.AsType[*input.LineError](err); ok {
			got = append(got, fmt.Sprint(bad.Line, " bad ", errors.Is(err, ErrMissing)))
		} else if err != nil {
			t.Fatal(err)
		} else {
			got = append(got, fmt.Sprint(row.Line, row.Values))
		}
	}
	want := []string{"2 [1 2]", "3 bad false", "4 bad false", "6 bad true", "7 bad false", "8 [6 7]"}
	if !slices.Equal(got, want) || len(s.Notes) != 1 {
		t.Errorf("got %q with notes %q, want %q", got, s.Notes, want)
	}
}

func TestScannerFollowsAnOpenPipe(t *testing.T) {
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	defer in.Close()
	fmt.Fprint(in, "a,b\n1,0\n2,0\n")
	s, err := Scan(t.Context(), fmt.Sprint("/dev/fd/", out.Fd()), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for want := 1.0; want < 6; want++ {
		if row, err := s.Next(); err != nil || row.Values[0] != want {
			t.Fatalf("got %v, %v, want row %v", row, err, want)
		}
		fmt.Fprintln(in, want+2, ",0")
	}
}

func TestRecordsDecodeBeforeSplitting(t *testing.T) {
	// In GBK the second byte of 亅 is '|'.
	const row = "7|\x81\x7c\x95\x5c|\"a\r\nb\"\r\n"
	records, err := OpenRecords(t.Context(), write(t, "id|name|note\r\n"+row+"8|c|d"), Options{Encoding: "gbk"})
	if err != nil {
		t.Fatal(err)
	}
	defer records.Close()
	for _, want := range []Record{
		{1, nil, "id|name|note\r\n"}, {2, []string{"7", "亅昞", "a\r\nb"}, row}, {4, []string{"8", "c", "d"}, "8|c|d"},
	} {
		if got, err := records.Next(); err != nil || got.Line != want.Line || got.Raw != want.Raw || !slices.Equal(got.Fields, want.Fields) {
			t.Errorf("got %+v, %v, want %+v", got, err, want)
		}
	}
	if !slices.Equal(records.IDs, []int{0}) {
		t.Errorf("got ids %v", records.IDs)
	}
}

func TestCustomersNamesAreNoIDs(t *testing.T) {
	records, err := OpenRecords(t.Context(), write(t, "order,customer,price\n7,Ada,1.5\n9,Bo,2\n"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer records.Close()
	if len(records.IDs) != 1 || records.IDs[0] != 0 {
		t.Errorf("got the ids %v, want the first column alone", records.IDs)
	}
}

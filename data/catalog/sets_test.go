package catalog

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// loadAny loads a set of any kind and returns it with its origin and shape.
func loadAny(t *testing.T, c Catalog, set Set) (loaded any, origin Origin, shape [3]int) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	switch set.format.(type) {
	case format[Table]:
		table, err := c.Table(t.Context(), set.Name)
		must(err)
		rows, cols := table.X.Dims()
		if len(table.Labels) != rows || slices.Max(table.Labels) >= len(table.Classes) {
			t.Errorf("%d labels up to %d for %d rows in %d classes", len(table.Labels), slices.Max(table.Labels), rows, len(table.Classes))
		}
		return table, table.Origin, [3]int{rows, cols, len(table.Classes)}
	case format[SystemLog]:
		log, err := c.SystemLog(t.Context(), set.Name)
		must(err)
		if len(log.Messages) != len(log.Lines) || len(log.Labels) != len(log.Lines) || len(log.Templates) < 2 {
			t.Errorf("%d lines, %d messages, %d labels, %d templates", len(log.Lines), len(log.Messages), len(log.Labels), len(log.Templates))
		}
		return log, log.Origin, [3]int{len(log.Lines)}
	default:
		log, err := c.AccessLog(t.Context(), set.Name)
		must(err)
		return log, log.Origin, [3]int{bytes.Count(log.Text, []byte("\n"))}
	}
}

func wantShape(set Set) [3]int {
	shape := map[string][3]int{
		"yeast": {1: 8, 10}, "cmc": {1: 9, 3}, "statlog": {1: 36, 6}, "skin": {1: 3, 2}, "forest": {1: 54, 7}, "poker": {1: 10, 10},
	}[set.Name]
	shape[0] = set.Rows
	return shape
}

func TestStandInsHaveTheRealShapeAndRepeat(t *testing.T) {
	c := Catalog{Dir: t.TempDir(), Cache: t.TempDir(), Offline: true}
	for _, set := range sets {
		t.Run(set.Name, func(t *testing.T) {
			first, origin, shape := loadAny(t, c, set)
			if !origin.StandIn || origin.Note == "" || shape != wantShape(set) {
				t.Errorf("origin %+v, shape %v", origin, shape)
			}
			if set.Rows > 100_000 {
				return
			}
			if second, _, _ := loadAny(t, c, set); !reflect.DeepEqual(first, second) {
				t.Error("a second load differs")
			}
		})
	}
}

func TestRealSets(t *testing.T) {
	c := Catalog{Cache: t.TempDir(), Offline: true}
	for _, set := range sets {
		t.Run(set.Name, func(t *testing.T) {
			if paths, _ := c.Locate(set); paths == nil {
				t.Skip("not in QUARRY_DATA")
			}
			loaded, origin, shape := loadAny(t, c, set)
			if origin.StandIn || len(origin.SHA256) != 64 || shape != wantShape(set) {
				t.Errorf("origin %+v, shape %v", origin, shape)
			}
			if f, ok := set.format.(tableFormat); ok {
				sizes := make([]int, len(f.classSizes))
				for _, label := range loaded.(*Table).Labels {
					sizes[label]++
				}
				if !slices.Equal(sizes, f.classSizes) {
					t.Errorf("class sizes %v, want %v", sizes, f.classSizes)
				}
			}
		})
	}
}

func TestEverySetIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/data.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, set := range sets {
		if set.Credit == "" || set.License == "" || !bytes.Contains(page, []byte("`"+set.Name+"`")) {
			t.Errorf("%s lacks a credit, a licence or its entry in docs/data.md", set.Name)
		}
	}
}

func TestWrongNameOrKind(t *testing.T) {
	c := Catalog{Offline: true}
	if _, err := c.Table(t.Context(), "iris"); err == nil || !strings.Contains(err.Error(), "yeast") {
		t.Errorf("an unknown name gave %v", err)
	}
	if _, err := c.Table(t.Context(), "NASA"); err == nil || !strings.Contains(err.Error(), "nasa is not a table") {
		t.Errorf("the wrong kind gave %v", err)
	}
}

// The counts of all 2,598,960 hands are those of combinatorics.
func TestKindOfEveryHand(t *testing.T) {
	var counts [10]int
	hand := make([]float64, handColumns)
	var deal func(dealt, from int)
	deal = func(dealt, from int) {
		if dealt == 5 {
			counts[kindOfHand(hand)]++
			return
		}
		for card := from; card < 52; card++ {
			hand[2*dealt], hand[2*dealt+1] = float64(card/13+1), float64(card%13+1)
			deal(dealt+1, card+1)
		}
	}
	deal(0, 0)
	if want := [10]int{1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5108, 3744, 624, 36, 4}; counts != want {
		t.Errorf("got %v, want %v", counts, want)
	}
}

func TestPokerDealsWhatIsMissing(t *testing.T) {
	const pair = "1,2,2,2,3,5,4,9,1,13,"
	table, err := pokerFormat{}.parse(Set{Rows: 500}, [][]byte{[]byte(pair + "1\r\n")}, Origin{})
	if err != nil {
		t.Fatal(err)
	}
	if table.X.At(0, 9) != 13 || table.Labels[0] != onePair || len(table.Labels) != 500 || !strings.Contains(table.Note, "499 were dealt") {
		t.Errorf("first label %d of %d; note %q", table.Labels[0], len(table.Labels), table.Note)
	}
	for i := range table.Labels {
		cards := map[[2]float64]bool{}
		for card := range slices.Chunk(table.X.RawRowView(i), 2) {
			cards[[2]float64(card)] = true
		}
		if len(cards) != 5 {
			t.Fatalf("row %d holds a card twice", i)
		}
	}
	if _, err := (pokerFormat{}).parse(Set{Rows: 500}, [][]byte{[]byte(pair + "2\r\n")}, Origin{}); err == nil {
		t.Error("a wrong published label passed")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample), []byte("Content,EventTemplate\na,a\nb,b\nc,c\n"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		files := [][]byte{first, second}
		if table, err := (tableFormat{features: 2}).parse(Set{}, files[:1], Origin{}); err == nil && table.X.RawMatrix().Rows != len(table.Labels) {
			t.Error("rows and labels differ in number")
		}
		if log, err := (systemLogFormat{}).parse(Set{}, files, Origin{}); err == nil && len(log.Lines) != len(log.Labels) {
			t.Error("lines and labels differ in number")
		}
	})
}

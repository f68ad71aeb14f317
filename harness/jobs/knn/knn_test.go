package knn

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/kv"
)

func Example() {
	result, err := Run(context.Background(), "testdata/pets.csv", "", Config{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Folds, result.Accuracy, result.Confusion)
	// Output: 8 1 [[4 0] [0 4]]
}

func TestTestLabelsFindTheirClasses(t *testing.T) {
	known := classesOf([]string{"True", "1", "a", "A", "2.5", "caf\u00e9"})
	numbers, notes := known.number([]string{"TRUE", "1.0", "1,00", "1.000", "A", "2,5", "", "new", "cafe\u0301"})
	var got []string
	for _, number := range slices.DeleteFunc(numbers, func(n int) bool { return n == unlabelled }) {
		got = append(got, known.names[number])
	}
	if want := "True 1 1 1.000 A 2.5 new caf\u00e9"; strings.Join(got, " ") != want || len(notes) != 3 {
		t.Errorf("got %q with notes %q, want %s", got, notes, want)
	}
}

func TestSpellingsOfOneValueAreOneClass(t *testing.T) {
	labels := []string{"1.0", "1", "True", "TRUE", "a", "A", "1.1", "1.10"}
	known := trainingClasses(labels)
	numbers, _ := known.number(labels)
	if strings.Join(known.names, " ") != "1 1.1 1.10 A TRUE a" || !slices.Equal(numbers, []int{0, 0, 4, 4, 5, 3, 1, 2}) {
		t.Errorf("got the classes %q and the numbers %v", known.names, numbers)
	}
}

func TestDoubtfulLabelsAreNoted(t *testing.T) {
	var prices []string
	for i := range 30 {
		prices = append(prices, fmt.Sprint(i, ".99"))
	}
	for want, labels := range map[string][]string{"same label": {"a", "a"}, "no classes": prices, "different classes": {"Yes", "yes"}} {
		if notes := classesOf(labels).doubts("y", len(labels)); len(notes) != 1 || !strings.Contains(notes[0], want) {
			t.Errorf("%v gives %q", labels, notes)
		}
	}
}

// garbling is a store that keeps each cell with another value.
type garbling struct{ kv.Memory }

func (g *garbling) Put(ctx context.Context, cells []kv.Cell) error {
	cells = slices.Clone(cells)
	for i := range cells {
		cells[i].Value = []byte("x")
	}
	return g.Memory.Put(ctx, cells)
}

func TestAStoreThatGarblesCellsIsAnError(t *testing.T) {
	for _, method := range []knn.Method{knn.Paper, knn.Hash} {
		_, err := Run(t.Context(), "testdata/pets.csv", "testdata/pets.csv", Config{Config: knn.Config{Method: method, Store: new(garbling)}})
		if !strings.Contains(fmt.Sprint(err), "the store holds") {
			t.Errorf("%s gave %v", method, err)
		}
	}
}

package catalog

import (
	"fmt"
	"math/bits"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// pokerFormat is rows of five cards, each a suit (1-4) and a rank (1-13, ace
// first), and the kind of hand. The published rows are random deals, so rows
// that are missing can be dealt afresh.
type pokerFormat struct{}

const handColumns = 10

// The kinds of hand, numbered as the publisher does.
const (
	nothing = iota
	onePair
	twoPairs
	threeOfAKind
	straight
	flush
	fullHouse
	fourOfAKind
	straightFlush
	royalFlush
)

func (pokerFormat) parse(set Set, files [][]byte, origin Origin) (*Table, error) {
	published, err := tableFormat{features: handColumns}.parse(set, files, origin)
	if err != nil {
		return nil, err
	}
	for i, label := range published.Labels {
		if class, kind := published.Classes[label], kindOfHand(published.X.RawRowView(i)); class != strconv.Itoa(kind) {
			return nil, fmt.Errorf("row %d has class %s, but by our rules it is %d", i+1, class, kind)
		}
	}
	if n := len(published.Labels); n < set.Rows {
		origin.Note = fmt.Sprintf("%d rows are the publisher's; the other %d were dealt at random and labelled by the rules of the game", n, set.Rows-n)
	}
	return dealRest(set, published.X.RawMatrix().Data, origin), nil
}

func (pokerFormat) standIn(set Set, origin Origin) *Table {
	return dealRest(set, make([]float64, 0, set.Rows*handColumns), origin)
}

// dealRest adds random hands to cards until the set is whole, and labels them all.
func dealRest(set Set, cards []float64, origin Origin) *Table {
	random := randomFor(set)
	var deck [52]int
	for i := range deck {
		deck[i] = i
	}
	for len(cards) < set.Rows*handColumns {
		for i := range handColumns / 2 {
			j := i + random.IntN(len(deck)-i)
			deck[i], deck[j] = deck[j], deck[i]
			cards = append(cards, float64(deck[i]/13+1), float64(deck[i]%13+1))
		}
	}
	table := &Table{Origin: origin, X: mat.NewDense(set.Rows, handColumns, cards), Labels: make([]int, set.Rows)}
	for i := range table.Labels {
		table.Labels[i] = kindOfHand(table.X.RawRowView(i))
	}
	for kind := range royalFlush + 1 {
		table.Classes = append(table.Classes, strconv.Itoa(kind))
	}
	return table
}

// kindOfHand applies the rules of poker to one row.
func kindOfHand(hand []float64) int {
	var suits, ranks uint // as sets of bits
	pairs := 0            // of cards with the same rank
	for i := 0; i < handColumns; i += 2 {
		suits |= 1 << uint(hand[i])
		ranks |= 1 << uint(hand[i+1])
		for j := 0; j < i; j += 2 {
			if hand[j+1] == hand[i+1] {
				pairs++
			}
		}
	}
	const aceHigh = 1<<1 | 0b1111<<10
	oneSuit := bits.OnesCount(suits) == 1
	inSequence := ranks == aceHigh || ranks>>bits.TrailingZeros(ranks) == 0b11111
	switch {
	case oneSuit && ranks == aceHigh:
		return royalFlush
	case oneSuit && inSequence:
		return straightFlush
	case oneSuit:
		return flush
	case inSequence:
		return straight
	}
	return [...]int{0: nothing, 1: onePair, 2: twoPairs, 3: threeOfAKind, 4: fullHouse, 6: fourOfAKind}[pairs]
}

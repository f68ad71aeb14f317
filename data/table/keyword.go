package table

import "strings"

// statistic is what a summary row states about other rows.
type statistic uint8

const (
	statNone statistic = iota
	statSum
	statMean
	statMedian
	statMin
	statMax
	statCount
	statDeviation
	statVariance
)

// keywords maps the names of summary rows to their statistic. A name only makes a row a
// [candidate]: its numbers decide.
var keywords = indexKeywords(map[statistic]string{
	statSum: "total,totals,grand total,subtotal,sub-total,sum,all,overall,summe,zwischensumme,gesamt,gesamtsumme,gesamtergebnis," +
		"ergebnis,insgesamt,total général,sous-total,somme,total general,total geral,suma,totale,totale complessivo,totaal," +
		"eindtotaal,totalt,summa,yhteensä,razem,celkem,toplam,итого,общий итог,всего,合计,总计,小计,汇总,合計,小計,総計,總計,합계,총합계",
	statMean:      "average,avg,mean,mittelwert,durchschnitt,moyenne,promedio,среднее,平均,平均值",
	statMedian:    "median",
	statMin:       "min,minimum",
	statMax:       "max,maximum",
	statCount:     "count",
	statDeviation: "sd,std,stdev,stddev,std dev,standard deviation",
	statVariance:  "variance",
})

// keywordEdges marks the hashes of the keywords' first and last bytes, in either letter
// case. Most cells then need no map lookup.
var keywordEdges [1 << 16]bool

const edgeLength = 3

func hashEdge(edge string) uint16 {
	return uint16(edge[2]&0x1f) | uint16(edge[1]&0x1f)<<5 | uint16(edge[0]&0x5f)<<9
}

func indexKeywords(lists map[statistic]string) map[string]statistic {
	index := make(map[string]statistic)
	for stat, words := range lists {
		for word := range strings.SplitSeq(words, ",") {
			index[word] = stat
			for _, spelling := range []string{word, strings.ToUpper(word)} {
				if len(spelling) >= edgeLength {
					keywordEdges[hashEdge(spelling)] = true
					keywordEdges[hashEdge(spelling[len(spelling)-edgeLength:])] = true
				}
			}
		}
	}
	return index
}

// mayNameSummary is a quick test that every name of a summary row passes.
func mayNameSummary(cell string) bool {
	const maxLength = 80
	n := len(cell)
	if n < edgeLength || n > maxLength {
		return n == len("sd") && cell[0]|' ' == 's' && cell[1]|' ' == 'd'
	}
	if last := cell[n-1]; last == ':' || last == '*' || keywordEdges[hashEdge(cell[n-edgeLength:])] {
		return true
	}
	return keywordEdges[hashEdge(cell)] && !isLetters(cell)
}

// summaryName is a cell that may name a summary row.
type summaryName struct {
	cell string
	stat statistic
	// exact is set if the cell is the keyword alone, unlike "East Total" or "Total sales".
	exact bool
}

func (n summaryName) isTotal() bool { return n.exact && n.stat == statSum }

// nameColumns is how many leading columns may hold a summary row's name.
const nameColumns = 3

// parseSummaryName returns the zero name unless cell is a keyword, or starts or ends with one.
func parseSummaryName(cell string) summaryName {
	if !mayNameSummary(cell) {
		return summaryName{}
	}
	text, _, _ := strings.Cut(strings.ToLower(cell), "(")
	text = strings.Trim(text, " :：*.")
	if stat := keywords[text]; stat != statNone {
		return summaryName{cell, stat, true}
	}
	if stat := keywords[text[strings.LastIndexByte(text, ' ')+1:]]; stat != statNone {
		return summaryName{cell, stat, false}
	}
	// "Max Weber" is a person, and "Total sales" may be a total.
	if first, _, _ := strings.Cut(text, " "); keywords[first] == statSum || keywords[first] == statMean {
		return summaryName{cell, keywords[first], false}
	}
	return summaryName{}
}

// findSummaryName returns the name that a record has as a summary row, and its column. The
// name is zero if there is none, or if the sample uses it as an ordinary value.
func (l *layout) findSummaryName(fields []string) (name summaryName, column int) {
	for j, cell := range fields[:min(len(fields), nameColumns)] {
		if name := parseSummaryName(cell); name.stat != statNone && !l.categories[cell] {
			return name, j
		}
	}
	return summaryName{}, 0
}

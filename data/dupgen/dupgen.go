// Package dupgen generates the log of an imaginary plant simulation, in Chinese
// and English, whose duplicates are known.
//
// A line reports one incident in five comma-separated fields, which [Columns]
// names. An incident that is reported again arrives with up to two faults: a
// changed or empty field, a typo, an abbreviation, or reordered words. Incidents
// that were often repeated are repeated more, so group sizes have a long tail.
// A look-alike is a new incident that shares an earlier one's site, unit and
// wording, or has the opposite wording, with its own time, ticket and readings.
package dupgen

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// Columns names a line's fields. No field holds a comma or a quote.
var Columns = []string{"time", "ticket", "site", "unit", "message"}

const (
	timeField = iota
	ticketField
	siteField
	unitField
	messageField
	fields
)

// The shares of lines that are repeats and look-alikes. The rest are fresh.
const (
	repeatShare    = 0.55
	lookAlikeShare = 0.10
)

// Log is generated lines with their truth.
type Log struct {
	Lines []string
	// Labels holds each line's incident. Lines with one label are duplicates.
	Labels []int
}

// Generate returns n lines. With one seed, a shorter log is the start of a longer.
func Generate(n int, seed uint64) Log {
	random := rand.New(rand.NewPCG(seed, 0x647570))
	log := Log{Lines: make([]string, n), Labels: make([]int, n)}
	var incidents []incident
	now := time.Date(2020, time.June, 28, 0, 0, 0, 0, time.UTC).Unix()
	for i := range n {
		now += random.Int64N(4)
		kind := random.Float64()
		if i > 0 && kind < repeatShare {
			log.Labels[i] = log.Labels[random.IntN(i)]
			log.Lines[i] = incidents[log.Labels[i]].repeated(random, now).String()
			continue
		}
		next := newIncident(random, now)
		if i > 0 && kind < repeatShare+lookAlikeShare {
			like := incidents[random.IntN(len(incidents))]
			next.language, next.city, next.place, next.unit = like.language, like.city, like.place, like.unit
			next.wording = like.wording ^ random.IntN(2)
		}
		log.Labels[i], log.Lines[i] = len(incidents), next.report().String()
		incidents = append(incidents, next)
	}
	return log
}

// Draw returns n of the log's lines, chosen at random and kept in order.
func (l Log) Draw(n int, seed uint64) Log {
	random := rand.New(rand.NewPCG(seed, 0x64726177))
	var drawn Log
	for i, line := range l.Lines {
		if random.IntN(len(l.Lines)-i) < n-len(drawn.Lines) {
			drawn.Lines, drawn.Labels = append(drawn.Lines, line), append(drawn.Labels, l.Labels[i])
		}
	}
	return drawn
}

// Records returns each line's fields.
func (l Log) Records() [][]string {
	records := make([][]string, len(l.Lines))
	for i, line := range l.Lines {
		records[i] = strings.Split(line, ",")
	}
	return records
}

// WriteGBK writes the lines, without a header, in the GBK encoding.
func (l Log) WriteGBK(w io.Writer) error {
	encoded := simplifiedchinese.GBK.NewEncoder().Writer(w)
	for lines := range slices.Chunk(l.Lines, 1024) {
		if _, err := io.WriteString(encoded, strings.Join(lines, "\n")+"\n"); err != nil {
			return err
		}
	}
	return nil
}

// incident is what a line reports. Its words are indices into its language.
type incident struct {
	language                   *language
	at                         int64
	ticket                     int
	city, place, unit, wording int
	readings                   [2]int
}

func newIncident(random *rand.Rand, now int64) incident {
	lang := languages[random.IntN(len(languages))]
	return incident{
		language: lang,
		at:       now,
		ticket:   10_000_000 + random.IntN(90_000_000),
		city:     random.IntN(len(lang.cities)),
		place:    random.IntN(len(lang.places)),
		unit:     random.IntN(len(lang.units)),
		wording:  random.IntN(len(lang.wordings)),
		readings: [2]int{random.IntN(1000), random.IntN(10_000)},
	}
}

// report is a line as words, field by field.
type report struct {
	language *language
	words    [fields][]string
}

func (in incident) report() report {
	lang := in.language
	message := strings.Fields(lang.wordings[in.wording])
	for i, word := range message {
		switch word {
		case "#":
			message[i] = strconv.Itoa(in.readings[0])
		case "#.#":
			message[i] = fmt.Sprintf("%d.%d", in.readings[1]/10, in.readings[1]%10)
		}
	}
	return report{lang, [fields][]string{
		timeField:    {stamp(in.at)},
		ticketField:  {strconv.Itoa(in.ticket)},
		siteField:    strings.Fields(lang.cities[in.city] + " " + lang.places[in.place]),
		unitField:    strings.Fields(lang.units[in.unit]),
		messageField: message,
	}}
}

func stamp(at int64) string { return time.Unix(at, 0).UTC().Format(time.DateTime) }

func (r report) String() string {
	var cells [fields]string
	for i, words := range r.words {
		cells[i] = strings.Join(words, r.language.space)
	}
	return strings.Join(cells[:], ",")
}

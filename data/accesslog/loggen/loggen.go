// Package loggen generates access logs with planted kinds of visitor, and says
// which client is of which kind.
//
// The kinds are drawn from how such visitors behave, and overlap as real ones
// do: readers have warm caches and follow dead links, some crawlers and most
// scanners pose as browsers, and a short visit tells little about anyone.
package loggen

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
)

// Kind is a planted kind of visitor.
type Kind int

// The kinds of visitor.
const (
	Reader     Kind = iota // reads several pages in a browser
	Glancer                // opens a page or two and leaves
	Downloader             // comes for large files
	Crawler                // walks the pages, without their assets
	Poller                 // asks for one path again and again
	Scanner                // tries well-known weak spots
)

func (k Kind) String() string { return kinds[k].name }

// Config describes a log. The zero value works.
type Config struct {
	// Lines is the number of requests; 0 means 10,000.
	Lines int
	Seed  uint64
	// Combined adds the referrer and the agent to the Common format.
	Combined bool
}

// linesPerDay sets the length of a log from its number of lines.
const linesPerDay = 60_000

var firstDay = time.Date(2025, time.February, 3, 0, 0, 0, 0, time.UTC)

// Write writes a log, in order of time, and returns each client's kind. The
// same configuration gives the same bytes.
func Write(w io.Writer, cfg Config) (map[string]Kind, error) {
	lines := cmp.Or(max(cfg.Lines, 0), 10_000)
	g := newGenerator(cfg.Seed, 1+lines/linesPerDay)
	for n := 0; len(g.entries) < lines; n++ {
		g.addClient(n)
	}
	entries := g.entries[:lines]
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.second, b.second) })

	truth := map[string]Kind{}
	out := bufio.NewWriter(w)
	for _, e := range entries {
		truth[e.client.address] = e.client.kind
		size := "-"
		if e.size > 0 {
			size = strconv.Itoa(e.size)
		}
		when := firstDay.Add(time.Duration(e.second) * time.Second).Format("02/Jan/2006:15:04:05 -0700")
		fmt.Fprintf(out, `%s - - [%s] "%s %s HTTP/1.1" %d %s`, e.client.address, when, e.method, e.path, e.status, size)
		if cfg.Combined {
			fmt.Fprintf(out, ` "%s" "%s"`, cmp.Or(e.referrer, "-"), e.client.agent)
		}
		fmt.Fprintln(out)
	}
	return truth, out.Flush()
}

type entry struct {
	client                 *client
	second                 int
	method, path, referrer string
	status, size           int
}

type client struct {
	address, agent string
	kind           Kind
	clock          float64         // seconds since the log began
	cache          map[string]bool // the paths that it has fetched
}

type generator struct {
	*rand.Rand
	site    site
	days    int
	entries []entry
}

func newGenerator(seed uint64, days int) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x6c6f6773)), days: days}
	g.site = g.newSite()
	return g
}

// addClient adds all the requests of the nth client.
func (g *generator) addClient(n int) {
	kind := Reader
	for u := g.Float64(); u >= kinds[kind].share && kind < Scanner; kind++ {
		u -= kinds[kind].share
	}
	scattered := uint32(n+1) * 2654435761 // an odd factor keeps the low 24 bits distinct
	c := &client{
		address: fmt.Sprintf("10.%d.%d.%d", byte(scattered>>16), byte(scattered>>8), byte(scattered)),
		kind:    kind, agent: pick(g, browsers), cache: map[string]bool{},
	}
	if !g.chance(kinds[kind].posesAsBrowser) {
		c.agent = pick(g, kinds[kind].agents)
	}
	for again := true; again; again = g.chance(kinds[kind].returns) {
		hour := 24 * g.Float64()
		if kind <= Downloader { // people keep waking hours
			hour = math.Mod(48+15+4.5*g.NormFloat64(), 24)
		}
		c.clock = 3600 * (24*float64(g.IntN(g.days)) + hour)
		kinds[kind].visit(g, c)
	}
}

func (g *generator) request(c *client, method string, f file, status int, referrer string) {
	size := f.size
	switch {
	case method == "HEAD" || status == 304:
		size = 0
	case status >= 300:
		size = 200 + len(f.path)
	}
	g.entries = append(g.entries, entry{c, int(c.clock), method, f.path, referrer, status, size})
}

func (g *generator) chance(p float64) bool { return g.Float64() < p }

// around draws a log-normal value with the given median.
func (g *generator) around(median, spread float64) float64 {
	return median * math.Exp(spread*g.NormFloat64())
}

// count draws a whole number, at least 1, with about the given median.
func (g *generator) count(median, spread float64) int {
	return max(1, int(math.Round(g.around(median, spread))))
}

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

// popular picks the nth element with a chance of about 1/n.
func popular[T any](g *generator, from []T) T {
	return from[min(int(math.Pow(float64(len(from)+1), g.Float64())), len(from))-1]
}

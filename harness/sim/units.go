package sim

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Size is a number of bytes.
type Size float64

// Rate is a number of bytes a second.
type Rate float64

type unit struct {
	name  string
	bytes float64
}

// Letter case matters, since "Gb" and "GB" differ eightfold in common use.
var (
	sizeUnits = []unit{
		{"B", 1}, {"kB", 1e3}, {"KB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12},
		{"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}, {"TiB", 1 << 40},
	}
	rateUnits = []unit{
		{"B/s", 1}, {"kB/s", 1e3}, {"MB/s", 1e6}, {"GB/s", 1e9}, {"MiB/s", 1 << 20}, {"GiB/s", 1 << 30},
		{"kbit/s", 1e3 / 8}, {"Mbit/s", 1e6 / 8}, {"Gbit/s", 1e9 / 8}, {"Mbps", 1e6 / 8}, {"Gbps", 1e9 / 8},
	}
	numberAndUnit = regexp.MustCompile(`^\s*([0-9]*\.?[0-9]+)\s*(\S+)\s*$`)
)

func (s Size) String() string { return formatUnits(float64(s), sizeUnits) }
func (r Rate) String() string { return formatUnits(float64(r), rateUnits) }

// seconds returns how long bytes take at the rate, of which 0 means no limit.
func (r Rate) seconds(bytes int64) float64 {
	if r == 0 {
		return 0
	}
	return float64(bytes) / float64(r)
}

// formatUnits uses the unit that takes the fewest digits.
func formatUnits(bytes float64, units []unit) string {
	var number, name string
	for _, u := range units {
		if text := strconv.FormatFloat(bytes/u.bytes, 'f', -1, 64); name == "" || len(text) < len(number) {
			number, name = text, u.name
		}
	}
	return number + name
}

func parseSize(toml any) (Size, error) { return parseUnits[Size](toml, sizeUnits) }
func parseRate(toml any) (Rate, error) { return parseUnits[Rate](toml, rateUnits) }

func parseUnits[T Size | Rate](toml any, units []unit) (T, error) {
	text := fmt.Sprint(toml)
	match := numberAndUnit.FindStringSubmatch(text)
	names := make([]string, len(units))
	for i, u := range units {
		if match != nil && match[2] == u.name {
			number, err := strconv.ParseFloat(match[1], 64)
			return T(number * u.bytes), err
		}
		names[i] = u.name
	}
	return 0, fmt.Errorf("%q is not a number followed by one of %s", text, strings.Join(names, ", "))
}

func parseDuration(toml any) (time.Duration, error) {
	text := fmt.Sprint(toml)
	d, err := time.ParseDuration(numberAndUnit.ReplaceAllString(text, "$1$2"))
	if err != nil {
		return 0, fmt.Errorf("%q is not a number followed by one of ns, us, ms, s, m, h", text)
	}
	return d, nil
}

package catalog

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// SystemLog is a program's log lines with the template that printed each.
// Lines with the same label are duplicates of each other.
type SystemLog struct {
	Origin
	// Lines are the raw lines, without their line ends.
	Lines []string
	// Messages are the lines without their headers (time, level, component).
	Messages []string
	// Labels holds each line's index into Templates, which are sorted.
	Labels    []int
	Templates []string
}

// SystemLog loads one of the sets that [SystemLogs] names.
func (c Catalog) SystemLog(ctx context.Context, name string) (*SystemLog, error) {
	return load[SystemLog](ctx, c, name, "a system log")
}

// SystemLogs returns the names of the Loghub samples.
func SystemLogs() []string {
	var names []string
	for _, set := range sets {
		if _, ok := set.format.(systemLogFormat); ok {
			names = append(names, set.Name)
		}
	}
	return names
}

// systemLogFormat is a file of lines and a CSV file with a record for each.
type systemLogFormat struct{}

func (systemLogFormat) parse(_ Set, files [][]byte, origin Origin) (*SystemLog, error) {
	log := &SystemLog{Origin: origin}
	for line := range strings.Lines(string(files[0])) {
		log.Lines = append(log.Lines, strings.TrimRight(line, "\r\n"))
	}
	records, err := csv.NewReader(bytes.NewReader(files[1])).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(records) != len(log.Lines)+1 {
		return nil, fmt.Errorf("%d lines have %d records of truth, counting the header", len(log.Lines), len(records))
	}
	message, template := slices.Index(records[0], "Content"), slices.Index(records[0], "EventTemplate")
	if message < 0 || template < 0 {
		return nil, errors.New("the truth needs the columns Content and EventTemplate")
	}
	var templates []string
	for _, record := range records[1:] {
		log.Messages = append(log.Messages, record[message])
		templates = append(templates, record[template])
	}
	log.Labels, log.Templates = number(templates)
	return log, nil
}

// standIn prints a few templates often and many rarely, as programs do.
func (systemLogFormat) standIn(set Set, origin Origin) *SystemLog {
	random := randomFor(set)
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	choices := make([]string, 20+random.IntN(80))
	for i := range choices {
		choices[i] = strings.Join([]string{
			pick("block", "session", "request", "lease", "snapshot", "worker", "socket", "volume"), "<*>",
			pick("opened", "closed", "refused", "timed out", "was retried", "is ready", "could not be read"),
			pick("after <*> ms", "on node <*>", "with code <*>", "by the scheduler", "at offset <*> of <*>"),
		}, " ")
	}
	popularity := rand.NewZipf(random, 1.3, 2, uint64(len(choices)-1))
	now := time.Date(2020, time.March, 1, 0, 0, 0, 0, time.UTC)
	log := &SystemLog{Origin: origin}
	var templates []string
	for range set.Rows {
		template := choices[popularity.Uint64()]
		message := template
		for strings.Contains(message, "<*>") {
			message = strings.Replace(message, "<*>", fmt.Sprint(random.IntN(100_000)), 1)
		}
		now = now.Add(time.Duration(random.IntN(5000)) * time.Millisecond)
		log.Lines = append(log.Lines, fmt.Sprintf("%s INFO [%d] %s", now.Format(time.DateTime), 1000+random.IntN(8), message))
		log.Messages = append(log.Messages, message)
		templates = append(templates, template)
	}
	log.Labels, log.Templates = number(templates)
	return log
}

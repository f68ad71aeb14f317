package accesslog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
)

// Counts says what became of some lines: Lines = Parsed + Blank + Rejected.
type Counts struct {
	Lines  int `json:"lines"`
	Parsed int `json:"parsed"`
	// Blank includes comments and W3C directives.
	Blank    int `json:"blank"`
	Rejected int `json:"rejected"`
	// Formats counts the parsed lines by the name of their [Format].
	Formats map[string]int `json:"formats"`
}

func (c *Counts) add(t Tally) {
	if c.Formats == nil {
		c.Formats = map[string]int{}
	}
	c.Lines += t.Lines
	c.Blank += t.ByFormat[Blank]
	for format := Blank + 1; format < formats; format++ {
		if n := t.ByFormat[format]; n > 0 {
			c.Parsed += n
			c.Formats[format.String()] += n
		}
	}
	c.Rejected = c.Lines - c.Parsed - c.Blank
}

// File accounts for the lines of one file.
type File struct {
	Name string `json:"name"`
	Counts
	// Error says why the file, or the rest of it, gave no request.
	Error string `json:"error,omitempty"`

	// readFailed is set if Error is that of opening or reading, not of the lines' format.
	readFailed bool
	checksum   int64
	rejects    []Reject
}

func newFailedFile(path, message string) File {
	return File{Name: input.Name(path), Counts: Counts{Formats: map[string]int{}}, Error: message, readFailed: true}
}

// Report accounts for every line of a log. It does not depend on the order in
// which the files were named.
type Report struct {
	Counts
	// Files are in order of name.
	Files []File `json:"files"`
	// Reasons counts the rejected lines, and Rejects holds the first ten.
	Reasons map[string]int `json:"reject_reasons"`
	Rejects []Reject       `json:"rejects"`
	// Warnings tell of what may make the result other than the user meant.
	Warnings []string `json:"warnings"`
}

// Report adds up the tallies of the log's parts. It is an error if the log has no
// request. Otherwise a file that cannot be read has a [File.Error] and a warning.
func (l *Log) Report(tallies []Tally) (*Report, error) {
	r := &Report{Reasons: map[string]int{}, Rejects: []Reject{}, Warnings: append([]string{}, l.warnings...)}
	for i, counts := range tallies {
		if l.Parts[i].CopyOf != "" {
			if counts.ReadError != "" {
				r.Files = append(r.Files, newFailedFile(l.Parts[i].Path, counts.ReadError))
			}
			continue
		}
		if l.Parts[i].Offset == 0 {
			r.Files = append(r.Files, File{Name: input.Name(l.Parts[i].Path)})
		}
		file := &r.Files[len(r.Files)-1]
		for _, reject := range counts.Rejects[:min(len(counts.Rejects), keptRejects-len(file.rejects))] {
			reject.Line += file.Lines
			file.rejects = append(file.rejects, reject)
		}
		for reason, n := range counts.Reasons {
			r.Reasons[reason] += n
		}
		file.Error, file.readFailed = counts.ReadError, counts.ReadError != ""
		file.checksum += counts.Checksum
		file.add(counts)
		r.add(counts)
	}
	r.Files = append(r.Files, l.unopened...)
	slices.SortFunc(r.Files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })

	copies := map[[2]int64]string{}
	for i := range r.Files {
		file := &r.Files[i]
		if file.Error == "" && file.Parsed == 0 && (file.Rejected > 1 || file.Rejected == 1 && r.Parsed == 0) {
			file.Error = file.explainRejects()
		} else {
			r.Rejects = append(r.Rejects, file.rejects[:min(len(file.rejects), keptRejects-len(r.Rejects))]...)
		}
		switch {
		case file.Error != "" && r.Parsed == 0:
			return nil, errors.New(file.Error)
		case file.Error != "" && file.Parsed == 0:
			r.Warnings = append(r.Warnings, "skipped "+file.Error)
		case file.Error != "":
			r.Warnings = append(r.Warnings, fmt.Sprintf("read only %s of %s", output.Plural(file.Lines, "line"), file.Error))
		}
		content := [2]int64{int64(file.Parsed), file.checksum}
		if original, ok := copies[content]; ok && file.Parsed > 1 {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s looks like a copy of %s; both are counted", file.Name, original))
		} else {
			copies[content] = file.Name
		}
	}
	if r.Parsed == 0 {
		return nil, fmt.Errorf("%s has no requests: it is empty, or holds only comments", r.Files[0].Name)
	}
	if pattern, _ := compile(l.Parts[0].Format); pattern != nil && r.Formats[Custom.String()] == 0 {
		r.Warnings = append(r.Warnings, "no line matches the given format; the lines were read as "+r.FormatNames())
	}
	return r, nil
}

// explainRejects says what to do about a file whose lines were all rejected.
func (f *File) explainRejects() string {
	first := f.rejects[0]
	if start := strings.TrimSpace(first.Text); start == "[" || strings.HasPrefix(start, "[{") {
		return f.Name + " is a JSON array, not one object a line: pipe it in through jq -c '.[]'"
	}
	return fmt.Sprintf("%s: no line can be read as a request; line %d (%s) is: %s\n"+
		"If this is an access log, paste the server's LogFormat or log_format line into --format; if not, leave the file out: quarry dedup summarises other logs",
		f.Name, first.Line, first.Reason, output.Shorten(output.Printable(first.Text), 120))
}

// Err returns an error if the counts are partial, because a file could not be opened or
// read to its end under [Config.ContinueOnError].
func (r *Report) Err() error {
	var names []string
	for _, file := range r.Files {
		if file.readFailed {
			names = append(names, file.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("the result is partial: cannot read all of %s: repair or leave out each such file", formatFileNames(names))
}

func formatFileNames(names []string) string {
	return output.Shorten(output.Printable(strings.Join(names, ", ")), 120)
}

// DescribeUnreadFiles names the files that have a [File.Error], or returns "" if none has.
func (r *Report) DescribeUnreadFiles() string {
	var names []string
	for _, file := range r.Files {
		if file.Error != "" {
			names = append(names, file.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d unreadable, in whole or part: %s", len(names), len(r.Files), formatFileNames(names))
}

// FormatNames lists the formats that were found, the most frequent first.
func (c Counts) FormatNames() string {
	return strings.Join(slices.SortedFunc(maps.Keys(c.Formats), func(a, b string) int {
		return cmp.Or(cmp.Compare(c.Formats[b], c.Formats[a]), strings.Compare(a, b))
	}), ", ")
}

// Notes returns what a user should be told beside any result: the warnings and
// the first rejected lines.
func (r *Report) Notes() []string {
	notes := slices.Clone(r.Warnings)
	for _, reject := range r.Rejects {
		notes = append(notes, fmt.Sprintf("%s:%d: rejected, %s: %s", reject.File, reject.Line, reject.Reason, output.Shorten(output.Printable(reject.Text), 80)))
	}
	if more := r.Rejected - len(r.Rejects); more > 0 {
		notes = append(notes, fmt.Sprintf("%s more rejected; quarry logs --rejects FILE writes them all", output.Count(more)))
	}
	return notes
}

// String says what became of the lines.
func (c Counts) String() string {
	return fmt.Sprintf("%s: %s parsed, %s blank, %s rejected", output.Count(c.Lines), output.Count(c.Parsed), output.Count(c.Blank), output.Count(c.Rejected))
}

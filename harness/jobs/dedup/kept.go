package dedup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/input"
	"github.com/quarry/quarry/data/output"
)

// selection is what a partition keeps.
type selection struct {
	Text engine.Kept[byte]
	// Unended says that the text's last line has no line end.
	Unended bool
	// Frames lists the distinct headers and blank lines in the text.
	Frames []frame
	// Numbers holds the line of each row of a table, and KeptNumbers that of each
	// kept line or row, as [entry] counts them.
	Numbers, KeptNumbers engine.Kept[int64]
	// Continuing holds two numbers for each line that continues an event: the line, and the
	// event's index in the partition. KeptContinuing of those lines are kept.
	Continuing     engine.Kept[int64]
	KeptContinuing int
	// Promoted holds the first lines of the duplicates that are kept with the rest of their run.
	Promoted  engine.Kept[int64]
	Undecoded undecoded
	Skipped   skippedRecords
}

// frame is a part of a table that is no row. Each is printed once.
type frame struct {
	Text     string
	From, To int
}

// selector makes a selection.
type selector struct {
	selection
	verdicts *dedup.Verdicts
	stored   *input.StoredLines // or nil
	isTable  bool

	text, raw                        []byte
	numbers, keptNumbers, continuing []int64
	isKept                           []bool // by compared line
	framed                           map[string]bool
	// keptRuns holds the runs of events that are kept whole. mustRepeat says that one was found after a part of it was dropped.
	keptRuns   map[int]bool
	mustRepeat bool
	promoted   []int64
}

func (s *selector) take(e entry) (err error) {
	raw := e.raw
	if s.stored != nil {
		if raw, err = s.stored.Append(s.raw[:0], e.raw); err != nil {
			return err
		}
		s.raw = raw
	}
	if e.compared && !e.decodes {
		s.Undecoded.add(undecoded{e.line, 1})
	}
	if s.isTable {
		s.Skipped.add(e)
	}
	switch {
	case e.continues:
		if s.continuing = append(s.continuing, int64(e.line), int64(e.event)); !s.isKept[e.event] {
			return nil
		}
		s.KeptContinuing++
	case e.compared:
		if s.verdicts.Len() == 0 {
			return dedup.ErrChanged
		}
		if s.isTable {
			s.numbers = append(s.numbers, int64(e.line))
		}
		if !s.judge(e) {
			return nil
		}
	default:
		text := string(bytes.TrimRight(e.raw, "\r\n"))
		if s.framed[text] || e.omitted {
			return nil
		}
		from := s.Text.Len() + len(s.text)
		s.framed[text], s.Frames = true, append(s.Frames, frame{text, from, from + len(raw)})
	}
	s.text, s.Unended = append(s.text, raw...), !bytes.HasSuffix(e.raw, []byte("\n"))
	return nil
}

// judge takes the verdict on a compared entry, and reports whether it is kept.
func (s *selector) judge(e entry) (isKept bool) {
	isKept, isAttached := s.verdicts.Next().Kept, e.run != e.event
	switch {
	case isKept:
		s.keptNumbers = append(s.keptNumbers, int64(e.line))
		if isAttached && !s.isKept[e.run] {
			s.keptRuns[e.run], s.mustRepeat = true, true
		}
	case isAttached && s.isKept[e.run], len(s.keptRuns) > 0 && s.keptRuns[e.run]:
		s.promoted, isKept = append(s.promoted, int64(e.line)), true
	}
	s.isKept = append(s.isKept, isKept)
	return isKept
}

// flush leaves the text so far with the engine, so that a large one is never copied as it grows.
func (s *selector) flush(ctx context.Context) error {
	kept, err := engine.Keep(ctx, bytes.Clone(s.text))
	s.Text, s.text = append(s.Text, kept...), s.text[:0]
	return err
}

// judged is a partition with the verdicts on its lines.
type judged struct {
	Source source
	Part   dedup.Part
}

// StoredSize implements [engine.Described].
func (j judged) StoredSize() int64 { return j.Source.StoredSize() }

var selectKept = engine.NewTask("dedup.select", func(ctx context.Context, _ int, in judged, _ struct{}) (selection, error) {
	keptRuns := map[int]bool{}
	for {
		s := selector{isTable: in.Source.Sheet != nil, framed: map[string]bool{}, keptRuns: keptRuns}
		if result, err := s.readPartition(ctx, in); err != nil || !s.mustRepeat {
			return result, err
		}
	}
})

func (s *selector) readPartition(ctx context.Context, in judged) (_ selection, err error) {
	if s.verdicts, err = in.Part.Load(ctx); err != nil {
		return selection{}, err
	}
	if in.Source.Form.LineEnd != "" {
		if s.stored, err = in.Source.Range.OpenStored(ctx, in.Source.Form); err != nil {
			return selection{}, err
		}
		defer s.stored.Close()
	}
	err = in.Source.eachEntry(ctx, func(e entry) error {
		if err := s.take(e); err != nil || len(s.text) < partitionSize {
			return err
		}
		return s.flush(ctx)
	})
	if err == nil && s.verdicts.Len() > 0 {
		err = dedup.ErrChanged
	}
	if err != nil {
		return selection{}, err
	}
	var errs [5]error
	s.Numbers, errs[0] = engine.Keep(ctx, s.numbers)
	s.KeptNumbers, errs[1] = engine.Keep(ctx, s.keptNumbers)
	s.Continuing, errs[2] = engine.Keep(ctx, s.continuing)
	errs[3] = errors.Join(s.flush(ctx), s.Skipped.keepLines(ctx))
	s.Promoted, errs[4] = engine.Keep(ctx, s.promoted)
	return s.selection, errors.Join(errs[:]...)
}

// selectLines has the workers read the sources again for the kept lines, and joins what they keep.
func (r *Result) selectLines(ctx context.Context, sources []source, groups *dedup.Grouping) error {
	form, parts := r.outputForm(), make([]judged, len(sources))
	for i, s := range sources {
		s.Form = form
		parts[i] = judged{s, groups.Parts[i]}
	}
	selections, err := engine.Collect(ctx, r.on.Runner(), engine.Map(engine.From(parts), selectKept, struct{}{}))
	onDriver := engine.OnDriver(ctx, r.on.Engine)
	mark, markErr := engine.Keep(onDriver, []byte(form.Mark))
	lineEnd, endErr := engine.Keep(onDriver, []byte(cmp.Or(form.LineEnd, "\n")))
	if err := cmp.Or(err, markErr, endErr); err != nil {
		return err
	}
	removeTrailingBlanks(selections, sources)
	r.kept = output.Text(mark)
	printed, unended := map[string]bool{}, false
	above, bad := make([]int, len(r.files)), make([]undecoded, len(r.files))
	for i, s := range selections {
		if text, hasEnd := s.withoutFrames(printed); text.Len() > 0 {
			if unended {
				r.kept = append(r.kept, lineEnd...)
			}
			r.kept, unended = append(r.kept, text...), s.Unended && hasEnd
		}
		file := sources[i].File
		r.audited = append(r.audited, audited{
			File: r.files[file].given, Above: above[file], Part: groups.Parts[i], NamesKeptFile: r.namesKeptFile(),
			Numbers: s.Numbers, KeptNumbers: s.KeptNumbers, Continuing: s.Continuing, Skipped: s.Skipped.Lines, Promoted: s.Promoted,
		})
		r.Lines, r.Kept = r.Lines+s.Continuing.Len()/2, r.Kept+s.KeptContinuing+s.Promoted.Len()
		if s.Undecoded.Lines > 0 {
			bad[file].add(undecoded{above[file] + s.Undecoded.First, s.Undecoded.Lines})
		}
		if sources[i].Sheet == nil {
			above[file] += groups.Parts[i].Len() + s.Continuing.Len()/2
		}
	}
	for i, f := range r.files {
		r.Notes = bad[i].appendNote(r.Notes, f)
	}
	return nil
}

// withoutFrames returns the text less the frames that are printed already, and
// whether its last line is still there. It notes the other frames as printed.
func (s selection) withoutFrames(printed map[string]bool) (text engine.Kept[byte], hasEnd bool) {
	rest, done := s.Text, 0
	for _, f := range s.Frames {
		if printed[f.Text] {
			before, from := rest.Cut(f.From - done)
			_, rest = from.Cut(f.To - f.From)
			text, done = append(text, before...), f.To
		}
		printed[f.Text] = true
	}
	return append(text, rest...), rest.Len() > 0
}

// outputForm returns the form that the files share, or else the plain one.
func (r *Result) outputForm() (form input.Form) {
	var first *file
	for _, f := range r.files {
		switch {
		case f.isEmpty() && len(r.files) > 1:
		case first == nil:
			first, form = f, f.form
		case f.form.LineEnd != form.LineEnd:
			r.Notes = append(r.Notes, fmt.Sprintf("%s and %s store their lines in different ways, so UTF-16 is printed as UTF-8, and a lone carriage return as a newline",
				input.Name(first.given), input.Name(f.given)))
			return input.Form{}
		}
	}
	return form
}

// WriteKept writes the kept lines byte for byte and in order, with a table's header.
func (r *Result) WriteKept(ctx context.Context, w io.Writer) error {
	return r.kept.Stream(engine.OnDriver(ctx, r.on.Engine), w)
}

// SaveKept is [Result.WriteKept] to the file at path, which on a cluster a worker writes.
func (r *Result) SaveKept(ctx context.Context, path string) error {
	return r.kept.Save(ctx, r.on, path)
}

// undecoded counts the lines that are not valid in their encoding.
type undecoded struct{ First, Lines int }

func (u *undecoded) add(later undecoded) {
	u.First, u.Lines = cmp.Or(u.First, later.First), u.Lines+later.Lines
}

func (u undecoded) appendNote(notes []string, f *file) []string {
	if u.Lines == 0 {
		return notes
	}
	return append(notes, fmt.Sprintf("%s: line %d is not valid %s (%s in all); such a line matches only its exact copies. Name the file's encoding with --encoding, such as gbk or windows-1252",
		input.Name(f.given), u.First, cmp.Or(f.whole.Encoding, "UTF-8"), output.Plural(u.Lines, "line")))
}

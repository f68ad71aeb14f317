package dedup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"sort"
	"strconv"

	"github.com/quarry/quarry/algos/dedup"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/data/output"
)

// audited is what the audit needs of a partition. A line's number is Above plus
// its element of Numbers or, if there is none, its place in the partition.
type audited struct {
	File                             string
	Above                            int
	Part                             dedup.Part
	Numbers, KeptNumbers, Continuing engine.Kept[int64]
	Skipped, Promoted                engine.Kept[int64]
	NamesKeptFile                    bool
}

// namesKeptFile reports whether the audit needs the column kept_file. Only a log's
// group can keep lines in another file than that of its first line.
func (r *Result) namesKeptFile() bool { return r.readsEvents && len(r.files) > 1 }

func (r *Result) auditHeader() string {
	if r.namesKeptFile() {
		return "file,line,label,kept_line,score,kept_file\n"
	}
	return "file,line,label,kept_line,score\n"
}

// quoteField returns a CSV field, without a separator.
func quoteField(text string) []byte {
	var field bytes.Buffer
	writer := output.NewCSV(&field)
	writer.Write(text)
	_ = writer.Flush() // a buffer does not fail
	return bytes.TrimRight(field.Bytes(), "\r\n")
}

// auditRow is what the audit says of a line. keptPart is the index of the partition that holds keptLine.
type auditRow struct {
	label    int
	score    float32
	keptPart int
	keptLine int64
}

// keptFinder finds the kept lines, and loads a partition's on first use.
type keptFinder struct {
	parts   []audited
	numbers [][]int64
}

func (f *keptFinder) findRow(ctx context.Context, v dedup.Verdict) (_ auditRow, err error) {
	index := sort.Search(len(f.parts), func(p int) bool { return v.KeptIndex < f.parts[p].Part.EndKept })
	part := &f.parts[index]
	if f.numbers[index] == nil {
		if f.numbers[index], err = part.KeptNumbers.Load(ctx); err != nil {
			return auditRow{}, err
		}
	}
	return auditRow{v.Label, v.Score, index, int64(part.Above) + f.numbers[index][v.KeptIndex-part.Part.FirstKept]}, nil
}

var audit = engine.NewTask("dedup.audit", func(ctx context.Context, number int, _ struct{}, parts []audited) ([]byte, error) {
	part := parts[number]
	verdicts, err := part.Part.Load(ctx)
	numbers, numbersErr := part.Numbers.Load(ctx)
	continuing, continuingErr := part.Continuing.Load(ctx)
	skipped, skippedErr := part.Skipped.Load(ctx)
	promoted, promotedErr := part.Promoted.Load(ctx)
	if err := errors.Join(err, numbersErr, continuingErr, skippedErr, promotedErr); err != nil {
		return nil, err
	}
	start := append(quoteField(part.File), ',')
	finder, keptFiles := keptFinder{parts, make([][]int64, len(parts))}, make([][]byte, len(parts))
	lines := verdicts.Len() + len(continuing)/2
	text := make([]byte, 0, lines*(len(start)+24))
	var eventRows []auditRow
	for i := range lines {
		var row auditRow
		line := int64(i + 1)
		if len(continuing) > 0 && continuing[0] == line {
			row, continuing = eventRows[continuing[1]], continuing[2:]
		} else {
			if row, err = finder.findRow(ctx, verdicts.Next()); err != nil {
				return nil, err
			}
			if len(promoted) > 0 && promoted[0] == line {
				row, promoted = auditRow{row.label, 1, number, int64(part.Above) + line}, promoted[1:]
			}
			if len(continuing) > 0 {
				eventRows = append(eventRows, row)
			}
		}
		if len(numbers) > 0 {
			line = numbers[i]
		}
		text, skipped = appendSkipped(text, start, skipped, line)
		text = append(text, start...)
		for _, n := range [...]int64{int64(part.Above) + line, int64(row.label), row.keptLine} {
			text = append(strconv.AppendInt(text, n, 10), ',')
		}
		text = strconv.AppendFloat(text, float64(row.score), 'g', -1, 32)
		if part.NamesKeptFile {
			if keptFiles[row.keptPart] == nil {
				keptFiles[row.keptPart] = quoteField(parts[row.keptPart].File)
			}
			text = append(append(text, ','), keptFiles[row.keptPart]...)
		}
		text = append(text, '\n')
	}
	text, _ = appendSkipped(text, start, skipped, math.MaxInt64)
	return text, nil
})

var keepText = engine.NewTask("dedup.keep", func(ctx context.Context, _ int, text []byte, _ struct{}) (engine.Kept[byte], error) {
	return engine.Keep(ctx, text)
})

func (r *Result) audit() engine.Dataset[[]byte] {
	return engine.Map(engine.From(make([]struct{}, len(r.audited))), audit, r.audited)
}

// WriteLabels writes the audit: a CSV with a row for each line. Its kept_line is in the
// file that kept_file names, or without that column in the file of the first row with that label.
func (r *Result) WriteLabels(ctx context.Context, w io.Writer) error {
	if _, err := io.WriteString(w, r.auditHeader()); err != nil {
		return err
	}
	return engine.Each(ctx, r.on.Runner(), r.audit(), func(_ int, text []byte) error {
		_, err := w.Write(text)
		return err
	})
}

// SaveLabels is [Result.WriteLabels] to the file at path, which on a cluster the workers write.
func (r *Result) SaveLabels(ctx context.Context, path string) error {
	if !r.on.OnCluster() {
		return output.Write(path, func(w io.Writer) error { return r.WriteLabels(ctx, w) })
	}
	text, headerErr := engine.Keep(engine.OnDriver(ctx, r.on.Engine), []byte(r.auditHeader()))
	err := engine.Each(ctx, r.on.Engine, engine.Map(r.audit(), keepText, struct{}{}), func(_ int, part engine.Kept[byte]) error {
		text = append(text, part...)
		return nil
	})
	if err := cmp.Or(headerErr, err); err != nil {
		return err
	}
	return output.Text(text).Save(ctx, r.on, path)
}

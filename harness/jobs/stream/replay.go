package stream

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/quarry/quarry/data/output"
)

// Equal rows may be a coincidence, as from an idle sensor, so a replay needs distinct ones.
const (
	// minDistinctRows make a replay of a candidate that matches to its end.
	minDistinctRows = 4
	// certainDistinctRows make a replay whatever follows.
	certainDistinctRows = 16
	// maxHeldValues bounds the rows that are held while that is undecided.
	maxHeldValues = 4 << 20
)

// candidate is a run of counted rows that the input may be repeating.
type candidate struct {
	digest
	// startRow and startSum are those of the input's digest where the repetition would start.
	startRow int64
	startSum uint64
	// isLatest says that it ends with the stream's last counted row.
	isLatest bool
	// isUnique says that its rows are rare enough for any match to be a replay.
	isUnique bool
	// chainedHash stands in for the digest in a checkpoint that has none.
	chainedHash uint64
}

// compare reports whether the row just read agrees with c, and whether it is c's last.
func (c candidate) compare(read *cursor) (agrees, isLast bool) {
	index := read.Digest.Rows - c.startRow - 1
	agrees = index >= int64(len(c.Head)) || c.Head[index] == read.LastRows[len(read.LastRows)-1]
	if isLast = index == c.Rows-1; isLast && c.Head == nil {
		return read.Read.Hash == c.chainedHash, true
	}
	return agrees && (!isLast || read.Digest.Sum-c.startSum == c.Sum), isLast
}

// verifies reports whether the row just read was compared with a stored hash.
func (c candidate) verifies(read *cursor) bool {
	return read.Digest.Rows-c.startRow <= int64(len(c.Head))
}

// listInputCandidates returns the counted inputs, each from its first row.
func listInputCandidates(counted *cursor) (candidates []candidate) {
	for _, earlier := range counted.Earlier {
		candidates = append(candidates, candidate{digest: earlier})
	}
	latest := candidate{digest: counted.Digest, isLatest: true, chainedHash: counted.Read.Hash}
	latest.Rows = counted.Read.Rows
	return append(candidates, latest)
}

// listSuffixCandidates returns the runs that end with the last counted row, as "tail -f" repeats them.
func listSuffixCandidates(lastRows []uint32) (candidates []candidate) {
	counts := countHashes(lastRows)
	neverRepeats := len(counts) == len(lastRows) && len(lastRows) >= certainDistinctRows
	uniqueCount, sum := 0, uint64(0)
	for i, hash := range slices.Backward(lastRows) {
		if sum += uint64(hash); counts[hash] == 1 {
			uniqueCount++
		}
		if uniqueCount >= minDistinctRows || neverRepeats {
			suffix := digest{Rows: int64(len(lastRows) - i), Sum: sum, Head: lastRows[i:]}
			candidates = append(candidates, candidate{digest: suffix, isLatest: true, isUnique: true})
		}
	}
	return candidates
}

// replayFilter compares the start of an input with the rows that are counted already.
type replayFilter struct {
	*source
	unused, candidates []candidate // inputs that have not been repeated; runs that still agree
	held               batch       // the rows since the last that was skipped
	distinct           map[uint32]bool
	verifiedDistinct   int // the size of distinct at the last row that a stored hash confirmed
	started            time.Time
}

// skipReplayed skips the counted rows with which a pipe or a replaced file starts. The new
// rows that it had to read to tell are left pending.
func (s *source) skipReplayed() error {
	f := replayFilter{source: s, unused: listInputCandidates(s.counted), held: s.newBatch(), distinct: make(map[uint32]bool)}
	f.candidates = slices.Concat(f.unused, listSuffixCandidates(s.counted.LastRows))
	var readErr error
	for len(f.candidates) > 0 {
		// The scanner returns a final error again, for the next batch.
		if readErr = s.readRow(&f.held); readErr != nil {
			break
		}
		f.compareRow()
	}
	if err := f.settleHeld(readErr); err != nil {
		return err
	}
	if s.countedRows > 0 {
		s.note("skipped the first %s of %s, which the stream has counted already", output.Plural(int(s.countedRows), "row"), s.name)
	} else if s.isPipe {
		s.note("counting all rows of %s as new; if it repeats earlier rows, read the file with --follow instead", s.name)
	}
	s.pending.join(f.held)
	return nil
}

// compareRow advances the candidates by the row just read.
func (f *replayFilter) compareRow() {
	read := &f.cursor
	if read.Read.Rows == 1 {
		f.started = time.Now()
	}
	if len(f.distinct) < certainDistinctRows {
		f.distinct[read.LastRows[len(read.LastRows)-1]] = true
	}
	var agreeing, completed []candidate
	for _, c := range f.candidates {
		agrees, isLast := c.compare(read)
		if agrees && c.verifies(read) {
			f.verifiedDistinct = len(f.distinct)
		}
		switch {
		case agrees && isLast && (c.isUnique || c.startRow < f.countedRows || len(f.distinct) >= minDistinctRows):
			completed = append(completed, c)
		case agrees && !isLast && (c.verifies(read) || f.isCertain() || f.mayHoldMore()):
			agreeing = append(agreeing, c)
		}
	}
	if f.candidates = agreeing; f.isCertain() {
		f.held = f.newBatch() // These rows are skipped or refused.
	}
	if len(completed) > 0 {
		f.skipCompleted(completed)
	}
}

func (f *replayFilter) isCertain() bool { return f.verifiedDistinct >= certainDistinctRows }

// mayHoldMore is false once rows come too slowly for a replay, so that a live input is not stalled.
func (f *replayFilter) mayHoldMore() bool {
	allowed := 2*time.Second + time.Duration(f.cursor.Read.Rows)*time.Millisecond
	return len(f.held.rows.Data)+len(f.held.faults) < maxHeldValues && time.Since(f.started) < allowed
}

// skipCompleted drops the held rows. Another counted input may follow them.
func (f *replayFilter) skipCompleted(completed []candidate) {
	f.held, f.countedRows, f.verifiedDistinct = f.newBatch(), f.cursor.Read.Rows, 0
	clear(f.distinct)
	for _, c := range completed {
		if c.isLatest {
			f.pending = f.newBatch() // The provisional records come again.
		}
		f.unused = slices.DeleteFunc(f.unused, func(other candidate) bool { return other.Head == nil || other.Sum == c.Sum })
	}
	for _, c := range f.unused {
		c.startRow, c.startSum = f.cursor.Digest.Rows, f.cursor.Digest.Sum
		f.candidates = append(f.candidates, c)
	}
}

// settleHeld decides on the rows after the last completed candidate. readErr is nil if
// they diverged from every candidate.
func (f *replayFilter) settleHeld(readErr error) error {
	ended := errors.Is(readErr, io.EOF) && (f.follower == nil || !f.follower.Stopped())
	verified := slices.ContainsFunc(f.candidates, func(c candidate) bool { return c.verifies(&f.cursor) })
	switch {
	case readErr != nil && f.verifiedDistinct >= minDistinctRows && (verified || !ended):
		f.held, f.countedRows = f.newBatch(), f.cursor.Read.Rows
		f.repeatsRemainder = true
	case f.isCertain() || readErr == nil && f.repeatsAfterEdit():
		return fmt.Errorf("%s repeats rows that the stream has counted, but with changes or only in part, so none of it is counted: "+
			"give the same rows as before, or only new ones", f.name)
	}
	return nil
}

// repeatsAfterEdit reports whether an input that starts with other rows than the last one
// did goes on with its rows, as after an edit. It reads only rows that are at hand.
func (f *replayFilter) repeatsAfterEdit() bool {
	read, counted := &f.cursor, f.counted
	for err := error(nil); err == nil && read.Digest.Rows < headRowCount && f.scanner.Buffered(); {
		err = f.readRow(&f.held)
	}
	// In periodic or coarse data, equal rows are no evidence.
	counts := countHashes(counted.LastRows)
	repeated := make(map[uint32]bool)
	for i := int(f.countedRows) + 1; i < len(read.Digest.Head); i++ {
		pair := read.Digest.Head[i-1 : i+1]
		index := slices.Index(counted.Digest.Head, pair[1])
		if index > 0 && counted.Digest.Head[index-1] == pair[0] && counts[pair[1]] <= 1 {
			repeated[pair[1]] = true
		}
	}
	return len(repeated) >= certainDistinctRows
}

func countHashes(hashes []uint32) map[uint32]int {
	counts := make(map[uint32]int)
	for _, hash := range hashes {
		counts[hash]++
	}
	return counts
}

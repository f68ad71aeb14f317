package input

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// sibling is a regular file beside a followed one, into which that may have been rotated.
type sibling struct {
	path string
	info fs.FileInfo
	// hasStem says that its name starts with the followed file's, less the extension.
	hasStem bool
	// suffix is the rest of its name, less ".gz" or ".zst".
	suffix     string
	compressed bool
	nested     bool // it is in a subdirectory
}

var (
	digitRun = regexp.MustCompile(`\d+`)
	// rotationSuffix matches what logrotate appends to a name: a counter or a date.
	rotationSuffix = regexp.MustCompile(`^[-._]\d[-._:T\d]*$`)
)

// series is equal for the files that one rotation scheme names, and "" for a name with no number.
func (s sibling) series() string {
	if !s.hasStem || !digitRun.MatchString(s.suffix) {
		return ""
	}
	return filepath.Join(filepath.Dir(s.path), digitRun.ReplaceAllString(s.suffix, "#"))
}

// listSiblings returns the files in path's directory, and in its target's if it is a symbolic
// link. From their subdirectories, such as logrotate's olddir, it adds those with path's stem.
func listSiblings(path string) (siblings []sibling) {
	base := filepath.Base(path)
	stem := strings.TrimSuffix(base, filepath.Ext(base))
	directories := []string{filepath.Dir(path)}
	if target, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(directories[0], target)
		}
		directories = slices.Compact(append(directories, filepath.Dir(target)))
	}
	live, _ := os.Stat(path)
	topCount := len(directories)
	for i := 0; i < len(directories); i++ {
		entries, _ := os.ReadDir(directories[i]) // An unreadable directory has no candidates.
		for _, entry := range entries {
			name := strings.TrimSuffix(strings.TrimSuffix(entry.Name(), ".gz"), ".zst")
			s := sibling{path: filepath.Join(directories[i], entry.Name()), compressed: name != entry.Name(), nested: i >= topCount}
			s.suffix, s.hasStem = strings.CutPrefix(name, stem)
			if entry.IsDir() && !s.nested && !slices.Contains(directories, s.path) {
				directories = append(directories, s.path)
			}
			if !entry.Type().IsRegular() || s.nested && !s.hasStem {
				continue
			}
			var err error
			if s.info, err = entry.Info(); err == nil && s.info.Size() > 0 && !os.SameFile(s.info, live) {
				siblings = append(siblings, s)
			}
		}
	}
	return siblings
}

// sameListing reports whether no file of a series was renamed between two listings.
func sameListing(before, after []sibling) bool {
	isUnnumbered := func(s sibling) bool { return s.series() == "" }
	before = slices.DeleteFunc(slices.Clone(before), isUnnumbered)
	after = slices.DeleteFunc(slices.Clone(after), isUnnumbered)
	return slices.EqualFunc(before, after, func(a, b sibling) bool { return a.path == b.path && os.SameFile(a.info, b.info) })
}

// mayFollow allows for file systems and compressors that round modification times.
func (s sibling) mayFollow(b Bookmark) bool {
	return s.info.ModTime().After(b.ModTime.Add(-2 * time.Second))
}

// findBookmarked returns the sibling that best matches b. Among equals it prefers one of a
// series to a backup, and an uncompressed one to one whose compression may be under way.
func findBookmarked(siblings []sibling, b Bookmark) (found sibling, best match) {
	for _, s := range siblings {
		if !s.mayFollow(b) || !s.hasStem && inodeOf(s.info) != b.Inode {
			continue
		}
		file, err := openTracked(s.path)
		if err != nil {
			continue
		}
		quality := file.compare(b)
		file.close()
		preferred := s.series() != "" && (found.series() == "" || found.compressed && !s.compressed)
		if quality > best || quality == best && preferred {
			found, best = s, quality
		}
	}
	return found, best
}

// FindRotated returns the path into which the bookmarked file at path was rotated, or "".
func FindRotated(path string, b Bookmark) string {
	if b.Size == 0 {
		return ""
	}
	found, _ := findBookmarked(listSiblings(path), b)
	return found.path
}

// listSuccessors returns the files that were rotated after the bookmarked one, oldest first,
// and the origin of the file that directly follows it.
// If that file is gone, they are those that logrotate named and that were modified later.
func listSuccessors(path string, siblings []sibling, b Bookmark) (successors []sibling, origin Origin) {
	bookmarked, quality := findBookmarked(siblings, b)
	if quality == noMatch {
		return sortSeries(slices.DeleteFunc(slices.Clone(siblings), func(s sibling) bool {
			suffix, hasExtension := strings.CutPrefix(s.suffix, filepath.Ext(path))
			return s.nested || !s.hasStem || !hasExtension || !rotationSuffix.MatchString(suffix) || !s.info.ModTime().After(b.ModTime)
		})), Replaced
	}
	if bookmarked.series() == "" {
		return nil, Replaced // It may be an editor's backup.
	}
	series := sortSeries(slices.DeleteFunc(slices.Clone(siblings), func(s sibling) bool { return s.series() != bookmarked.series() }))
	index := slices.IndexFunc(series, func(s sibling) bool { return s.suffix == bookmarked.suffix })
	return slices.DeleteFunc(series[index+1:], func(s sibling) bool { return !s.mayFollow(b) }), Rotated
}

// sortSeries orders rotated files from oldest to newest, and drops the compressed one of
// two with the same number. Names give the order, since compression may reset modification times.
func sortSeries(series []sibling) []sibling {
	slices.SortFunc(series, func(a, b sibling) int {
		return cmp.Or(len(a.suffix)-len(b.suffix), strings.Compare(a.suffix, b.suffix), len(a.path)-len(b.path))
	})
	series = slices.CompactFunc(series, func(a, b sibling) bool { return a.suffix == b.suffix })
	if len(series) > 1 && countsDown(series) {
		slices.Reverse(series)
	}
	return series
}

// countsDown reports whether a higher number means an older file. That holds for logrotate's
// counters and not for dates; other counters show their direction in the modification times.
func countsDown(series []sibling) bool {
	const minDateDigits = 6
	if len(strings.Join(digitRun.FindAllString(series[0].suffix, -1), "")) >= minDateDigits {
		return false
	}
	ascendingVotes := 0
	for i, s := range series[1:] {
		if previous := series[i]; previous.compressed == s.compressed {
			ascendingVotes += s.info.ModTime().Compare(previous.info.ModTime())
		}
	}
	return ascendingVotes <= 0
}

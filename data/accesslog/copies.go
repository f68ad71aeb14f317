package accesslog

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/input"
)

// findCopies adds to copyOf the index of each local file whose whole text is the start
// of another's: a log beside its compressed form, or an earlier download of it. Of equal
// files, that with the first name is the original.
func (l *Log) findCopies(ctx context.Context, paths []string, copyOf map[int]int, cfg Config) {
	if len(paths)-len(copyOf) < 2 {
		return
	}
	indexOf := map[string]int{}
	for i, path := range paths {
		if resolveOriginal(copyOf, i) == i {
			indexOf[path] = i
		}
	}
	isCopy := func(path string) bool { return resolveOriginal(copyOf, indexOf[path]) != indexOf[path] }
	originalsByStart := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(indexOf)) {
		start, ok := readFirstEntries(ctx, path, cfg.Encoding)
		if !ok {
			continue
		}
		originals := originalsByStart[start]
		for _, other := range originals {
			duplicate, original := findCopy(ctx, path, other, cfg.Encoding)
			if duplicate != "" && (trimCompressionSuffix(duplicate) == trimCompressionSuffix(original) || !hasOnlyHealthChecks(ctx, duplicate, cfg)) {
				copyOf[indexOf[duplicate]] = indexOf[original]
				l.warnings = append(l.warnings, fmt.Sprintf("%s is a copy of %s, or of its start, and is not counted again", duplicate, original))
			}
			if isCopy(path) {
				break
			}
		}
		originalsByStart[start] = slices.DeleteFunc(append(originals, path), isCopy)
	}
}

// resolveOriginal follows copyOf from index to a file that is not a copy.
func resolveOriginal(copyOf map[int]int, index int) int {
	if original, ok := copyOf[index]; ok {
		return resolveOriginal(copyOf, original)
	}
	return index
}

func trimCompressionSuffix(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path, ".gz"), ".zst")
}

// hasOnlyHealthChecks reports whether the file's requests repeat a few paths, or come
// from internal addresses for a few paths. Several servers behind one load balancer
// can log the same such lines, for distinct requests.
func hasOnlyHealthChecks(ctx context.Context, path string, cfg Config) bool {
	const maxPaths, minRequestsPerPair = 4, 10
	parser, err := NewParser(cfg)
	if err != nil {
		return false
	}
	requestCount, allInternal := 0, true
	paths, pairs := map[string]bool{}, map[string]bool{}
	part := Part{Partition: input.Partition{Path: path, Encoding: cfg.Encoding, Whole: true}}
	// Scanning the file reports a read error.
	_ = part.eachLine(ctx, func(_ int, line string, _ error) bool {
		var r traffic.Request
		if format, err := parser.Parse(line, &r); err == nil && format != Blank {
			requestCount++
			allInternal = allInternal && isInternal(r.Client)
			paths[strings.Clone(r.Path)] = true
			pairs[r.Client+" "+r.Path] = true
		}
		return len(paths) <= maxPaths
	})
	return len(paths) <= maxPaths && (allInternal || requestCount >= minRequestsPerPair*len(pairs))
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return path != input.Stdin && err == nil && info.Mode().IsRegular()
}

// readFirstEntries returns the first two lines of a regular file that are neither
// empty nor comments. Logs that share only one may be those of two servers.
func readFirstEntries(ctx context.Context, path, encoding string) (string, bool) {
	if !isRegularFile(path) {
		return "", false
	}
	reader, err := input.Open(ctx, path, encoding)
	if err != nil {
		return "", false
	}
	defer reader.Close()
	var entries []string
	for scanner := bufio.NewScanner(reader); len(entries) < 2 && scanner.Scan(); {
		if line := trimStart(scanner.Text()); line != "" && line[0] != '#' {
			entries = append(entries, line)
		}
	}
	return strings.Join(entries, "\n"), len(entries) == 2
}

// findCopy returns the file whose text is the start of the other's, which is a if
// they are equal, and then the other. It returns "" if they differ or cannot be read.
func findCopy(ctx context.Context, a, b, encoding string) (duplicate, original string) {
	var readers [2]io.Reader
	for i, path := range []string{a, b} {
		reader, err := input.Open(ctx, path, encoding)
		if err != nil {
			return "", ""
		}
		defer reader.Close()
		readers[i] = reader
	}
	var blocks [2]bytes.Buffer
	for {
		for i, reader := range readers {
			blocks[i].Reset()
			_, err := io.CopyN(&blocks[i], reader, 64<<10)
			if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) { // Scanning a truncated file reports it.
				return "", ""
			}
		}
		blockA, blockB := blocks[0].Bytes(), blocks[1].Bytes()
		switch {
		case len(blockA) > 0 && bytes.Equal(blockA, blockB):
		case bytes.HasPrefix(blockB, blockA):
			return a, b
		case bytes.HasPrefix(blockA, blockB):
			return b, a
		default:
			return "", ""
		}
	}
}

// Package output writes results safely: files appear whole or not at all, never
// replace an input, and users' text stays text in a spreadsheet or a terminal.
package output

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/quarry/quarry/data/objects"
)

// Stdout is the path that stands for standard output.
const Stdout = "-"

// Write calls write with a buffered writer and, if it succeeds, puts what it
// wrote at path in one step. An existing file keeps its permissions, and a
// symbolic link stays a link to the new content. [Stdout], a pipe or a device
// is written to directly. A name that ends in .gz or .zst is compressed.
func Write(path string, write func(io.Writer) error) error {
	return writePacked(path, defaultAccess, write)
}

// WritePrivate is [Write] for content that only the file's owner may read. The file has
// mode 0600 from its creation, also if it replaces one with wider permissions. An object
// in a store has the permissions of its bucket.
func WritePrivate(path string, write func(io.Writer) error) error {
	return writePacked(path, ownerAccess, write)
}

func writePacked(path string, access fileAccess, write func(io.Writer) error) error {
	return explain(path, writeTo(path, access, func(file io.Writer) error { return packAs(path, file, write) }))
}

// packAs calls write with a buffered writer to file, compressed as path's name asks.
func packAs(path string, file io.Writer, write func(io.Writer) error) error {
	pack, ok := packers[extension(path)]
	if !ok {
		return buffered(file, write)
	}
	packed := pack(file)
	err := buffered(packed, write)
	return cmp.Or(err, packed.Close())
}

// WriteBytes is [Write] for content that is at hand, and never compresses it.
func WriteBytes(path string, content []byte) error { return writeBytes(path, defaultAccess, content) }

// WriteBytesPrivate is [WriteBytes] with the permissions of [WritePrivate].
func WriteBytesPrivate(path string, content []byte) error {
	return writeBytes(path, ownerAccess, content)
}

func writeBytes(path string, access fileAccess, content []byte) error {
	return explain(path, writeTo(path, access, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}))
}

// WriteAll is [WriteBytes] for local files that belong together, by path. It makes
// their folders, and puts none in place until all are written, so a failure such as a
// full disk leaves every file as it was.
func WriteAll(contents map[string][]byte) error {
	paths := slices.Sorted(maps.Keys(contents))
	files := make([]*pending, len(paths))
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("cannot write %s: it is a folder", path)
		} else if err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("cannot write %s: it is not a plain file", path)
		}
		err := os.MkdirAll(filepath.Dir(path), 0o777)
		if err == nil {
			files[i], err = create(path, defaultAccess)
		}
		if err == nil {
			defer files[i].discard()
			_, err = files[i].Write(contents[path])
			err = cmp.Or(err, files[i].Sync())
		}
		if err != nil {
			return explain(path, err)
		}
	}
	for i, file := range files {
		if err := file.commit(); err != nil {
			return explain(paths[i], err)
		}
	}
	return nil
}

var packers = map[string]func(io.Writer) io.WriteCloser{
	".gz": func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
	".zst": func(w io.Writer) io.WriteCloser {
		packed, _ := zstd.NewWriter(w) // Only an option can be wrong.
		return packed
	},
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Compressed reports whether [Write] compresses a file of this name.
func Compressed(path string) bool { return packers[extension(path)] != nil }

func buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

func writeTo(path string, access fileAccess, write func(io.Writer) error) error {
	if store := objects.At(path); store != nil {
		return store.Write(context.Background(), path, write)
	}
	if stream := standardStream(path); stream != nil {
		if info, err := stream.Stat(); err == nil && info.Mode().IsRegular() && access == ownerAccess {
			_ = stream.Chmod(privateMode) // The shell created the file, which may belong to another user.
		}
		return write(Guard(stream))
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		return write(Guard(file))
	}
	file, err := create(path, access)
	if err != nil {
		return err
	}
	defer file.discard()
	if err := write(file); err != nil {
		return err
	}
	return file.commit()
}

// standardStream returns standard output or error if path leads to it. Renaming
// a file over one that the shell has opened would lose all that is printed.
func standardStream(path string) *os.File {
	if path == Stdout {
		return os.Stdout
	}
	if info, err := os.Stat(path); err == nil {
		for _, stream := range []*os.File{os.Stdout, os.Stderr} {
			if open, err := stream.Stat(); err == nil && os.SameFile(info, open) {
				return stream
			}
		}
	}
	return nil
}

// IsStdout reports whether writing to path writes to standard output.
func IsStdout(path string) bool { return path != os.DevNull && standardStream(path) == os.Stdout }

// resolve follows symbolic links, also to a file that does not exist yet.
func resolve(path string) string {
	const maxLinks = 40
	for range maxLinks {
		dir, base := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(dir + "."); err == nil {
			path = filepath.Join(resolved, base)
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + string(filepath.Separator) + target
		}
		path = target
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// explain names path, in place of the temporary file, in a file system error.
func explain(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	return err
}

// ErrClash reports an output that would replace an input or another output.
var ErrClash = errors.New("choose another name")

// Check returns an error if an output is also an input, under any name, or
// another output, or cannot be written. Call it before the work starts. Empty
// paths are ignored, and the input "-" is standard input.
func Check(inputs []string, outputs ...string) error {
	taken := make(map[string]bool)
	for _, path := range outputs {
		if path == "" {
			continue
		}
		info, err := os.Stat(path)
		if path == Stdout {
			info, err = os.Stdout.Stat()
		}
		exists := err == nil
		isObject := objects.At(path) != nil
		if exists && info.Mode().IsRegular() && isInput(info, inputs) || isObject && slices.Contains(inputs, path) {
			if path == Stdout {
				return fmt.Errorf("standard output is redirected to an input: %w", ErrClash)
			}
			return fmt.Errorf("the output %s is also an input: %w", path, ErrClash)
		}
		if exists && info.IsDir() || os.IsPathSeparator(path[len(path)-1]) {
			return fmt.Errorf("cannot write %s: it is a folder", path)
		}
		if standardStream(path) != nil || exists && !info.Mode().IsRegular() {
			continue
		}
		if taken[resolve(path)] {
			return fmt.Errorf("%s is named for two outputs: %w", path, ErrClash)
		}
		taken[resolve(path)] = true
		if isObject {
			continue
		}
		if err := probe(path); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot write %s: its folder does not exist", path)
		} else if err != nil {
			return explain(path, err)
		}
	}
	return nil
}

// CheckFolder returns an error unless files can be written in dir, which need not
// exist yet. It leaves nothing behind.
func CheckFolder(dir string) error {
	for nearest := dir; ; nearest = filepath.Dir(nearest) {
		if _, err := os.Stat(nearest); errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest) {
			continue
		}
		return explain(dir, probe(filepath.Join(nearest, ".probe")))
	}
}

func isInput(output fs.FileInfo, inputs []string) bool {
	for _, path := range inputs {
		info, err := os.Stat(path)
		if path == "-" {
			info, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(info, output) {
			return true
		}
	}
	return false
}

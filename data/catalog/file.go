package catalog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
)

// file is one of a publisher's files.
type file struct {
	url string
	// editions are the forms that will do, best first. A download is checked
	// against the first and stored under its name.
	editions []edition
}

// edition is one form of a file.
type edition struct {
	name   string // with slashes, and without ".gz"
	sha256 string // of the uncompressed content
	size   int64  // the most bytes that the content can have
	head   bool   // the content is the first size bytes of a file that may go on
}

// content is a file's checked, uncompressed bytes.
type content struct {
	path, sha256 string
	data         []byte
}

// find returns the first copy of f, plain or gzipped, or "" if there is none.
func (c Catalog) find(f file) (string, edition, error) {
	for _, dir := range []string{c.Dir, c.Cache} {
		if dir == "" {
			continue
		}
		for _, e := range f.editions {
			for _, suffix := range []string{"", ".gz"} {
				path := filepath.Join(dir, filepath.FromSlash(e.name)+suffix)
				if _, err := os.Stat(path); err == nil {
					return path, e, nil
				} else if !errors.Is(err, fs.ErrNotExist) {
					return "", edition{}, err
				}
			}
		}
	}
	return "", edition{}, nil
}

// readLocal returns f, or no content if it is not on this machine.
func (c Catalog) readLocal(f file) (content, error) {
	path, e, err := c.find(f)
	if path == "" {
		return content{}, err
	}
	r, err := os.Open(path)
	if err != nil {
		return content{}, err
	}
	defer r.Close()
	data, err := e.read(r)
	if err != nil {
		return content{}, fmt.Errorf("%s is not the published file: %w; remove it, or replace it from %s", path, err, f.url)
	}
	return content{path, e.sha256, data}, nil
}

// read returns the checked content of r, which may be gzipped. It goes by the
// first bytes, since a web server may or may not unpack a ".gz" on the way.
func (e edition) read(r io.Reader) ([]byte, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	limit := e.size + 1
	if e.head {
		limit = e.size
	}
	data := bytes.NewBuffer(make([]byte, 0, limit+bytes.MinRead))
	if n, err := data.ReadFrom(io.LimitReader(r, limit)); err != nil {
		return nil, err
	} else if n > e.size {
		return nil, fmt.Errorf("it is longer than %d bytes", e.size)
	}
	if sum := checksum(data.Bytes()); sum != e.sha256 {
		return nil, fmt.Errorf("its SHA-256 checksum is %s, not %s", sum, e.sha256)
	}
	return data.Bytes(), nil
}

package input

import (
	"bufio"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"time"
)

// Bookmark identifies a file after it has grown, or been renamed, copied or compressed.
// The zero value identifies none. Its field names are a file format.
type Bookmark struct {
	// Size is the length of a prefix of the content. Head and Tail are the CRC-32 of
	// that prefix's first and last bytes.
	Size       int64
	Head, Tail uint32
	// Inode distinguishes files of equal content.
	Inode uint64
	// ModTime is a lower bound on the modification time of this file and its successors.
	ModTime time.Time
}

const (
	maxHeadSize = 64 << 10
	maxTailSize = 4 << 10
)

// BookmarkFile returns the bookmark of the file at path, or the zero value if that is
// not an uncompressed regular file.
func BookmarkFile(path string) Bookmark {
	file, err := openTracked(path)
	if err != nil {
		return Bookmark{}
	}
	defer file.close()
	if file.compressed {
		return Bookmark{}
	}
	return file.bookmark
}

func checksumRange(content io.ReaderAt, offset, length int64) (uint32, error) {
	buf := make([]byte, length)
	if n, err := content.ReadAt(buf, offset); n < len(buf) {
		return 0, err
	}
	return crc32.ChecksumIEEE(buf), nil
}

// checksumHead covers at most half of size, so that a slightly shorter copy has the same result.
func checksumHead(content io.ReaderAt, size int64) (uint32, error) {
	return checksumRange(content, 0, min(size/2, maxHeadSize))
}

func checksumTail(content io.ReaderAt, size int64) (uint32, error) {
	length := min(size, maxTailSize)
	return checksumRange(content, size-length, length)
}

// match is the outcome of comparing a file with a [Bookmark]. A higher value is a better match.
type match int

const (
	noMatch match = iota
	// shorterCopy is a copy that was made before the last bookmarked bytes were written.
	shorterCopy
	sameContent
	sameInode
)

// trackedFile is an open regular file, with its bookmark and a read offset.
type trackedFile struct {
	path       string
	file       *os.File
	info       fs.FileInfo // when it was opened
	content    io.ReaderAt // decompressed
	compressed bool
	bookmark   Bookmark
	offset     int64
}

var errNotRegular = errors.New("is not a regular file")

func openTracked(path string) (*trackedFile, error) {
	// Opening a named pipe would block.
	if info, err := os.Stat(path); path == Stdin || err == nil && !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t := &trackedFile{path: path, file: file, content: file}
	if err := t.identify(); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// identify sets the file's info, content and first bookmark.
func (t *trackedFile) identify() (err error) {
	if t.info, err = t.file.Stat(); err != nil {
		return err
	}
	size := t.info.Size()
	if t.compressed = detectCompression(bufio.NewReader(io.NewSectionReader(t.file, 0, size))) != ""; t.compressed {
		t.content = &decompressedFile{file: t.file}
		if size, err = io.Copy(io.Discard, io.NewSectionReader(t.content, 0, 2*maxHeadSize)); err != nil {
			return err
		}
	}
	t.bookmark, err = t.makeBookmark(size)
	return err
}

func (t *trackedFile) makeBookmark(size int64) (b Bookmark, err error) {
	info, err := t.file.Stat()
	if err != nil {
		return b, err
	}
	b = Bookmark{Size: size, Inode: inodeOf(info), ModTime: info.ModTime()}
	if b.Head, err = checksumHead(t.content, size); err == nil {
		b.Tail, err = checksumTail(t.content, size)
	}
	return b, err
}

func (t *trackedFile) compare(b Bookmark) match {
	if head, err := checksumHead(t.content, b.Size); err != nil || head != b.Head {
		return noMatch
	}
	tail, err := checksumTail(t.content, b.Size)
	switch {
	case errors.Is(err, io.EOF):
		return shorterCopy
	case err != nil || tail != b.Tail:
		return noMatch
	case b.Inode != 0 && b.Inode == inodeOf(t.info):
		return sameInode
	}
	return sameContent
}

var errTruncated = errors.New("was truncated")

// read returns the next bytes, and the bookmark that covers them. At the end it returns
// 0 and no error. It returns errTruncated if the bookmarked bytes are no longer there,
// even if the file has since grown past them.
func (t *trackedFile) read(p []byte) (n int, next Bookmark, err error) {
	n, err = t.content.ReadAt(p, t.offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, next, err
	}
	end := t.offset + int64(n)
	next, err = t.bookmark, nil
	if !t.compressed {
		if n > 0 && end > next.Size {
			next, err = t.makeBookmark(end)
		}
		// This check comes last, so that it also covers the reads above.
		tail, tailErr := checksumTail(t.content, t.bookmark.Size)
		if err = errors.Join(err, tailErr); errors.Is(err, io.EOF) || err == nil && tail != t.bookmark.Tail {
			err = errTruncated
		}
	}
	if err != nil {
		return 0, next, err
	}
	t.offset = end
	return n, next, nil
}

func (t *trackedFile) close() {
	if t == nil || t.file == nil {
		return
	}
	if decompressed, ok := t.content.(*decompressedFile); ok {
		decompressed.decoder.Close()
	}
	t.file.Close()
}

// decompressedFile is an [io.ReaderAt] for one goroutine. A read behind the last one
// decompresses from the start again.
type decompressedFile struct {
	file    *os.File
	decoder Reader
	content *bufio.Reader
	offset  int64
}

func (d *decompressedFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if d.content == nil || offset < d.offset {
		d.decoder.Close()
		d.offset = 0
		if d.content, err = d.decoder.decompress(io.NewSectionReader(d.file, 0, math.MaxInt64)); err != nil {
			d.content = nil
			return 0, err
		}
	}
	skipped, err := io.CopyN(io.Discard, d.content, offset-d.offset)
	for d.offset += skipped; err == nil && n < len(p); {
		var count int
		count, err = d.content.Read(p[n:])
		n += count
	}
	d.offset += int64(n)
	return n, err
}

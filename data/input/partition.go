package input

import (
	"bufio"
	"context"
	"errors"
	"hash/crc32"
	"io"

	"golang.org/x/text/encoding"
)

// Partition describes a run of whole lines of a file, for an engine task to
// read. It can be serialised.
type Partition struct {
	Path     string
	Encoding string
	// Offset and Length are the stored bytes that the partition covers. Length
	// is 0 for a pipe.
	Offset, Length int64
	// Whole is set when the partition is all of its input.
	Whole bool
	// Stamp is the file's when it was split, or zero.
	Stamp Stamp
}

// Stamp tells a file from one that has been cut or replaced since, and from another
// machine's file of the same name. The file may grow.
type Stamp struct {
	Size int64
	// Start is a checksum of the first few kilobytes.
	Start uint32
}

// stampOf returns the stamp that a file had when its size was size.
func stampOf(file io.ReaderAt, size int64) (Stamp, error) {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, io.NewSectionReader(file, 0, min(size, 4<<10)))
	return Stamp{size, sum.Sum32()}, err
}

var errOtherFile = errors.New("is not the file that the job began with: it was cut or replaced, or a worker has another of that name")

// check refuses a file, which now has size bytes, unless s is its stamp or zero.
func (s Stamp) check(file io.ReaderAt, size int64) error {
	if size < s.Size {
		return errOtherFile
	}
	now, err := stampOf(file, s.Size)
	if err == nil && now != s {
		return errOtherFile
	}
	return err
}

// StoredSize returns the number of bytes that reading p takes from the disk.
func (p Partition) StoredSize() int64 { return p.Length }

// Split cuts the input at path into partitions of size bytes, each extended to
// the end of its last line. An input that is compressed, UTF-16 or piped is one
// partition, and a pipe is left unread.
func Split(ctx context.Context, path, encoding string, size int64) ([]Partition, error) {
	whole := Partition{Path: path, Encoding: encoding, Whole: true}
	if IsPipe(path) {
		return []Partition{whole}, CheckEncoding(encoding)
	}
	r, err := whole.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	file, err := r.openFile(path)
	if err != nil {
		return nil, r.explain(err)
	}
	whole.Length = r.size
	if whole.Stamp, err = stampOf(file, r.size); err != nil {
		return nil, r.explain(err)
	}
	if r.packing != "" || r.recoded || size <= 0 || whole.Length <= size {
		return []Partition{whole}, nil
	}
	var parts []Partition
	for from := int64(0); from < whole.Length; {
		to, err := lineEnd(file, min(from+size, whole.Length)-1, whole.Length)
		if err != nil {
			return nil, r.explain(err)
		}
		parts = append(parts, Partition{Path: path, Encoding: encoding, Offset: from, Length: to - from, Stamp: whole.Stamp})
		from = to
	}
	return parts, nil
}

// lineEnd returns the offset after the line that holds the byte at offset.
func lineEnd(file io.ReaderAt, offset, size int64) (int64, error) {
	rest := bufio.NewReader(io.NewSectionReader(file, offset, size-offset))
	for {
		piece, err := rest.ReadSlice('\n')
		offset += int64(len(piece))
		switch {
		case errors.Is(err, io.EOF):
			return size, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return offset, err
		}
	}
}

// Open opens the partition. Its lines are numbered from 1: add the
// [Reader.Lines] of the file's earlier partitions for the number in the file.
func (p Partition) Open(ctx context.Context) (*Reader, error) { return p.openWithTee(ctx, nil) }

// openWithTee is Open with a writer, or nil, that receives every stored byte that is read.
func (p Partition) openWithTee(ctx context.Context, tee io.Writer) (*Reader, error) {
	ctx, stop := context.WithCancel(ctx)
	r := &Reader{ctx: ctx, stop: stop, name: Name(p.Path), closers: []func(){stop}}
	if err := r.open(p, tee); err != nil {
		defer r.Close()
		return nil, r.explain(err)
	}
	return r, nil
}

// openRange sets the source to the partition's stored bytes.
func (r *Reader) openRange(p Partition) error {
	file, err := r.openFile(p.Path)
	if err == nil {
		err = p.Stamp.check(file, r.size)
	}
	if err != nil {
		return err
	}
	r.source, r.stored.source = &r.stored, file
	switch {
	case r.live:
		r.stored.source = r.interruptible(file)
	case !p.Whole:
		r.stored.source, r.size = io.NewSectionReader(file, p.Offset, p.Length), p.Length
	}
	return nil
}

func (r *Reader) open(p Partition, tee io.Writer) error {
	enc, wide, err := lookup(p.Encoding)
	if err != nil {
		return err
	}
	if err := r.openRange(p); err != nil {
		return err
	}
	if tee != nil {
		r.stored.source = io.TeeReader(fullReader{r.stored.source}, tee)
	}
	if p.Offset > 0 {
		if enc != nil {
			r.decoder = enc.NewDecoder()
		}
		return nil
	}
	return r.openContent(enc, wide)
}

// openContent decompresses and decodes the source, which is at the start of its input.
func (r *Reader) openContent(enc encoding.Encoding, wide bool) error {
	content, err := r.decompress(r.source)
	if err != nil {
		return err
	}
	start, err := buffered(content)
	if err != nil {
		return err
	}
	if err := refuseForeign(start); err != nil {
		return err
	}
	return r.decode(content, enc, wide)
}

package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/quarry/quarry/data/memory"
)

// maxFileSize is the maximum size of a model file's content, after decompression. It
// allows for 400 million values that do not compress. Tests lower it.
var maxFileSize int64 = 4 << 30

// ErrTooLarge reports a model above the size limit.
var ErrTooLarge = errors.New("the model is too large")

func newSizeError() error {
	return fmt.Errorf("%w: a model file may have at most %s", ErrTooLarge, formatSize(maxFileSize))
}

func formatSize(size int64) string { return humanize.IBytes(uint64(size)) }

// readContent returns a model file's bytes. It stops at the first chunk that cannot be
// part of a model, or that exceeds the size limit or the available memory.
func readContent(file io.Reader, path string) ([]byte, error) {
	const headerSize, maxChunkSize = 256, 4 << 20
	var chunks [][]byte
	var size int64
	startChecked := false
	for chunkSize := headerSize; ; chunkSize = min(4*chunkSize, maxChunkSize) {
		chunk := bytes.NewBuffer(make([]byte, 0, chunkSize+bytes.MinRead))
		n, err := io.CopyN(chunk, file, int64(chunkSize))
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		content := chunk.Bytes()
		chunks, size = append(chunks, content), size+n
		switch {
		case len(chunks) == 1 && !bytes.Contains(content, []byte(`"`+formatName+`"`)):
			return nil, fmt.Errorf("%s is not a model file: write one with --save, and name it before the file to label", path)
		case bytes.IndexByte(content, 0) >= 0, n == maxChunkSize && len(bytes.TrimSpace(content)) == 0:
			return nil, (&Model{path: path}).Damaged(errors.New("it is padded with zeros or white space"))
		case size > maxFileSize:
			return nil, fmt.Errorf("%s: %w", path, newSizeError())
		}
		if !startChecked && size > maxChunkSize {
			if err := checkStart(bytes.Join(chunks, nil)); err != nil {
				return nil, (&Model{path: path}).Damaged(err)
			}
			startChecked = true
		}
		// Decoding needs at least one more copy.
		if err := memory.Check("reading the model", uint64(size)); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if err != nil {
			return bytes.Join(chunks, nil), nil
		}
	}
}

// checkStart returns an error unless content can be the start of one JSON value.
func checkStart(content []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(content))
	switch err := decoder.Decode(&struct{}{}); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil
	case err != nil:
		return err
	case len(bytes.TrimSpace(content[decoder.InputOffset():])) > 0:
		return errors.New("other data follows the model")
	}
	return nil
}

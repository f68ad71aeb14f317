package input

import "fmt"

// Encode returns text as [Chunk.Raw] would hold it for an input in the named encoding.
func Encode(text, encoding string) (string, error) {
	enc, wide, err := lookup(encoding)
	if enc == nil || wide {
		return text, err
	}
	raw, err := enc.NewEncoder().String(text)
	if err != nil {
		return "", fmt.Errorf("%q cannot be written as %s; check --encoding: %w", text, encoding, err)
	}
	return raw, nil
}

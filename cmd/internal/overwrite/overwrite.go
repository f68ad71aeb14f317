// Package overwrite refuses an output flag whose value is evidently an input, as in
// "quarry logs --rejects access.log*", where the flag's own value was forgotten.
//
// The evidence is the file's content and its position among the arguments. An earlier
// output is always replaced.
package overwrite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/quarry/quarry/data/objects"
)

// Command is a command line.
type Command struct {
	// Args is the arguments as the shell expanded them.
	Args []string
	// Inputs is the paths that the command reads, in Encoding.
	Inputs   []string
	Encoding string
}

// Output is an output flag with its value.
type Output struct {
	Flag, Path string
	// Filtered is set if the output is a selection of the inputs' lines, so that its
	// format does not tell it from an input. Call [Mark] after writing such a file.
	Filtered bool
}

// Check returns an error if writing the output would replace a file that is evidently
// an input of the command.
func (c Command) Check(ctx context.Context, o Output) error {
	if !hasContent(ctx, o.Path) {
		return nil
	}
	nextInput := c.findNextInput(o)
	if !o.Filtered {
		sample := readSample(ctx, o.Path, c.Encoding)
		isList := nextInput != "" && filepath.Ext(o.Path) == filepath.Ext(nextInput) && len(sample.lines()) > 1
		suspect := sample.isData() || isList || c.isGlobExpansion(o.Path, nextInput)
		if !suspect || sample.hasOutputSignature() {
			return nil
		}
		return fmt.Errorf("%[1]s would replace %[2]s, which looks like an input and is not an earlier output: "+
			"give %[1]s a file name of its own, or delete %[2]s first", o.Flag, o.Path)
	}
	if nextInput == "" || isMarked(o.Path) && !isMarked(nextInput) {
		return nil
	}
	sample := readSample(ctx, o.Path, c.Encoding)
	suspect := c.isGlobExpansion(o.Path, nextInput) || isSameSeries(o.Path, nextInput) || sample.isRepetitive()
	if !suspect || c.isSelectionOfInputs(ctx, o.Path, sample) {
		return nil
	}
	return fmt.Errorf("%[1]s would replace %[2]s, which looks like an input and is not an earlier output: "+
		"give %[1]s a file name of its own, or write %[1]s=%[2]s to replace it", o.Flag, o.Path)
}

// findNextInput returns the input in "FLAG PATH INPUT", or "" if the arguments have no
// such sequence. Only there can the flag have taken the first of a list of inputs.
func (c Command) findNextInput(o Output) string {
	for i := 0; i+2 < len(c.Args); i++ {
		if next := c.Args[i+2]; c.Args[i] == o.Flag && c.Args[i+1] == o.Path && next != "-" && slices.Contains(c.Inputs, next) {
			return next
		}
	}
	return ""
}

// hasContent reports whether path is a non-empty regular file or object.
func hasContent(ctx context.Context, path string) bool {
	if store := objects.At(path); store != nil {
		size, err := store.Size(ctx, path)
		return err == nil && size > 0
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0 && path != "-"
}

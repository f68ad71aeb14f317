package catalog

import (
	"bytes"
	"context"

	"github.com/quarry/quarry/data/accesslog/loggen"
)

// AccessLog is a web server's log, not yet parsed.
type AccessLog struct {
	Origin
	Text []byte
}

// AccessLog loads nasa or apache.
func (c Catalog) AccessLog(ctx context.Context, name string) (*AccessLog, error) {
	return load[AccessLog](ctx, c, name, "an access log")
}

// accessLogFormat is one file in the Common or the combined format.
type accessLogFormat struct{ combined bool }

func (accessLogFormat) parse(_ Set, files [][]byte, origin Origin) (*AccessLog, error) {
	return &AccessLog{origin, files[0]}, nil
}

func (f accessLogFormat) standIn(set Set, origin Origin) *AccessLog {
	var text bytes.Buffer
	_, _ = loggen.Write(&text, loggen.Config{Lines: set.Rows, Seed: seedFor(set), Combined: f.combined}) // a Buffer never fails
	return &AccessLog{origin, text.Bytes()}
}

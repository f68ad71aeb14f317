package show

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/data/catalog"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/results"
)

// Sample returns the path of a file, in the user's cache, that holds a data set
// of the catalogue. If that is a stand-in, the cell says so.
func Sample(name string) string {
	set := Must(catalog.Lookup(name))
	path := filepath.Join(Must(os.UserCacheDir()), "quarry", "samples", set.Name)
	Check(os.MkdirAll(filepath.Dir(path), 0o755))
	var origin catalog.Origin
	Check(output.Write(path, func(w io.Writer) (err error) {
		origin, err = catalog.Catalog{}.Export(context.Background(), name, w)
		return err
	}))
	if origin.StandIn {
		warning := results.Provenance{Data: []results.Source{{Name: set.Name, Origin: results.StandIn}}}.Warning()
		display(paragraph("mark", warning), line(warning))
	}
	return path
}

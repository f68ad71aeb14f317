package hbase

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

const (
	familyName = "v"
	column     = familyName + ":v"
	// unlimited is HBase's greatest number of versions, and its time to live for "for ever".
	unlimited = "2147483647"
	// format is the version of this layout. A table's QUARRY_FORMAT holds it, and
	// so shows that this package created the table.
	format = "1"
)

// schema is what matters here of the gateway's TableSchema.
type schema struct {
	Format   string   `json:"QUARRY_FORMAT"`
	Families []family `json:"ColumnSchema"`
}

type family struct {
	Name     string `json:"name"`
	Versions string `json:"VERSIONS"`
	TTL      string `json:"TTL"`
	Encoding string `json:"DATA_BLOCK_ENCODING"`
}

// wanted has the encoding that finds a row in a block by bisection, since cells are tiny.
var wanted = schema{format, []family{{familyName, unlimited, unlimited, "ROW_INDEX_V1"}}}

// ensureTable tries nothing twice: a wrong address should fail at once, and the
// request that creates a table would change one that had appeared meanwhile.
func ensureTable(ctx context.Context, g *gateway) error {
	if err := checkTable(ctx, g); !refusedWith(err, http.StatusNotFound) {
		return err
	}
	body, err := json.Marshal(wanted)
	if err == nil { // unlike PUT, POST could at worst add a column family, and never removes one
		_, err = g.ask(ctx, request{http.MethodPost, "schema", jsonType, body})
	}
	if err == nil || refusedWith(err, http.StatusNotModified) { // another run has just created it
		err = checkTable(ctx, g)
	}
	if err != nil {
		return fmt.Errorf("creating it: %w", err)
	}
	return nil
}

func checkTable(ctx context.Context, g *gateway) error {
	body, err := g.ask(ctx, request{http.MethodGet, "schema", jsonType, nil})
	if err != nil {
		return err
	}
	var found schema
	if err := json.Unmarshal(body, &found); err != nil || len(found.Families) == 0 {
		return errNoGateway
	}
	return found.check()
}

func (s schema) check() error {
	at := slices.IndexFunc(s.Families, func(f family) bool { return f.Name == familyName })
	var fault string
	switch {
	case s.Format == "":
		fault = "Quarry did not create it"
	case s.Format != format:
		fault = fmt.Sprintf("its format is %.20q, from a newer release of Quarry", s.Format)
	case at < 0:
		fault = "it has lost its column family " + familyName
	case s.Families[at].Versions != unlimited || s.Families[at].TTL != unlimited:
		fault = fmt.Sprintf("it would lose cells, as its VERSIONS is %.20q and its TTL %.20q", s.Families[at].Versions, s.Families[at].TTL)
	default:
		return nil
	}
	return fmt.Errorf("%s. It is left as it is: name a new table with --%s-table", fault, Name)
}

// Package hbase keeps a [kv.Store] in an HBase table, through HBase's REST gateway.
//
// A key is a row, and its cells are the versions of one column, with their version
// numbers as timestamps. [Open] creates the table so that it keeps every version
// for ever. The package never changes the schema of a table that exists, never
// deletes anything, and writes to no table that it did not create.
package hbase

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/harness/connect"
)

// Name is the server's name in flags, as in --hbase-user, and in QUARRY_HBASE_PASSWORD.
const Name = "hbase"

// DefaultTable is the table that is used unless another is named.
const DefaultTable = "quarry_knn"

// Config says where a store is.
type Config struct {
	// Address is the gateway's: host:port, or a URL that may have a path.
	Address string
	// Table is a name, or namespace:name; "" means [DefaultTable].
	Table string
	// Options sets TLS, HTTP Basic authentication, and the time that one request
	// may take with its retries. Its Password stays in this process: workers
	// elsewhere read their own PasswordFile or environment.
	connect.Options
}

// Store is an HBase table. It is [kv.Described], so the workers of a cluster reach
// the gateway themselves.
type Store struct {
	gateway     *gateway
	description kv.Description
}

// Open connects to the gateway, and creates the table if it is missing. It refuses
// a table that it did not create, or that no longer keeps every version.
func Open(ctx context.Context, cfg Config) (*Store, error) {
	s, err := newStore(cfg)
	if err != nil {
		return nil, err
	}
	if err := ensureTable(ctx, s.gateway); err != nil {
		return nil, s.gateway.named(err)
	}
	return s, nil
}

// described is a Config whose password is left out.
type described struct {
	Config
	Password struct{} `json:",omitzero"`
}

func init() {
	kv.Register(Name, func(settings string) (kv.Store, error) {
		var d described
		if err := json.Unmarshal([]byte(settings), &d); err != nil {
			return nil, err
		}
		return newStore(d.Config)
	})
}

func newStore(cfg Config) (*Store, error) {
	cfg.Table = cmp.Or(cfg.Table, DefaultTable)
	g, err := newGateway(cfg)
	if err != nil {
		return nil, err
	}
	settings, err := json.Marshal(described{Config: cfg})
	return &Store{g, kv.Description{Kind: Name, Settings: string(settings)}}, err
}

// Describe implements [kv.Described].
func (s *Store) Describe() kv.Description { return s.description }

// String names the table and its gateway.
func (s *Store) String() string { return s.gateway.name }

const (
	// putBytes is the size at which a write is cut. A larger cell goes alone.
	putBytes = 4 << 20
	// queryBytes keeps a read's URL within the 8 KiB that proxies commonly allow.
	queryBytes = 7000
)

// The gateway gives a meaning to slashes, commas, stars and escapes in a key.
var plainKey = regexp.MustCompile(`^[A-Za-z0-9-]{1,1000}$`)

func checkKey(key string) error {
	if !plainKey.MatchString(key) {
		return fmt.Errorf("the key %.40q is not 1 to 1,000 letters, digits and hyphens", key)
	}
	return nil
}

// Put implements [kv.Store].
func (s *Store) Put(ctx context.Context, cells []kv.Cell) error {
	first, size := 0, 0
	for i, cell := range cells {
		if size += len(cell.Key) + len(cell.Value); size < putBytes && i+1 < len(cells) {
			continue
		}
		body, err := encodeCells(cells[first : i+1])
		if err != nil {
			return s.gateway.named(err)
		}
		// The body names the rows, so the row in the path is ignored.
		if _, err := s.gateway.persist(ctx, request{http.MethodPut, "rows", protobuf, body}); err != nil {
			return err
		}
		first, size = i+1, 0
	}
	return nil
}

// Get implements [kv.Store].
func (s *Store) Get(ctx context.Context, keys []string) ([][]kv.Cell, error) {
	byKey := make(map[string][]kv.Cell, len(keys))
	var query strings.Builder
	for i, key := range keys {
		if err := checkKey(key); err != nil {
			return nil, s.gateway.named(err)
		}
		if query.WriteString("&row=" + key); query.Len() < queryBytes && i+1 < len(keys) {
			continue
		}
		body, err := s.gateway.persist(ctx, request{http.MethodGet, "multiget?v=" + unlimited + query.String(), protobuf, nil})
		if err != nil {
			return nil, err
		}
		if err := decodeCells(body, byKey); err != nil {
			return nil, s.gateway.named(err)
		}
		query.Reset()
	}
	found := make([][]kv.Cell, len(keys))
	for i, key := range keys {
		found[i] = byKey[key]
	}
	return found, nil
}

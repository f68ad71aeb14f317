// Package catalog supplies the public data sets that the replays use.
//
// A set is looked for in the folder named by QUARRY_DATA, then in the user's
// cache, and is then downloaded from its publisher, unless QUARRY_OFFLINE is
// set. If all of that fails, a loader returns a seeded stand-in of the same
// shape, and its [Origin] says so and why. A file that is present with the
// wrong content is an error, never a reason for a stand-in.
package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Set describes one data set.
type Set struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Rows    int    `json:"rows"`
	Credit  string `json:"credit"`
	License string `json:"license"`

	files  []file
	format any // a format of Table, AccessLog or SystemLog
}

// Names returns the name of every set in the catalogue.
func Names() []string {
	names := make([]string, len(sets))
	for i, set := range sets {
		names[i] = set.Name
	}
	return names
}

// Lookup returns the set with the given name, in any letter case.
func Lookup(name string) (Set, error) {
	if i := slices.Index(Names(), strings.ToLower(name)); i >= 0 {
		return sets[i], nil
	}
	return Set{}, fmt.Errorf("no data set is named %q; the sets are %s", name, strings.Join(Names(), ", "))
}

// Origin says what a loader returned.
type Origin struct {
	// Name is the set's name.
	Name string
	// SHA256 is the checksum of the set's uncompressed file or, if it has several,
	// of their checksums in a row. It is empty for a stand-in.
	SHA256 string
	// StandIn marks generated data, which is no evidence about the real set.
	StandIn bool
	// Note says why a stand-in was used, or which rows of a real set were added.
	Note string
}

// Catalog says where sets are looked for. The zero value follows the environment.
type Catalog struct {
	// Dir is searched first and never written to; "" means $QUARRY_DATA.
	Dir string
	// Cache holds downloads; "" means quarry/data in the user's cache folder.
	Cache string
	// Offline forbids downloads, as does any QUARRY_OFFLINE other than "" and "0".
	Offline bool
	// Timeout is how long a download may wait for its next byte; 0 means 20 seconds.
	// Connecting may take 8 at most.
	Timeout time.Duration
	// Progress, if not nil, follows each download. Total is -1 if it is unknown.
	Progress func(file string, received, total int64)

	insist bool // try even a host that was silent a moment ago
}

// ErrUnavailable reports a file that is not on this machine and could not be
// downloaded.
var ErrUnavailable = errors.New("not on this machine")

// withDefaults fills in what c leaves to the environment. Cache stays empty for
// a user who has no cache folder.
func (c Catalog) withDefaults() Catalog {
	c.Dir = cmp.Or(c.Dir, os.Getenv("QUARRY_DATA"))
	if root, err := os.UserCacheDir(); c.Cache == "" && err == nil {
		c.Cache = filepath.Join(root, "quarry", "data")
	}
	c.Offline = c.Offline || cmp.Or(os.Getenv("QUARRY_OFFLINE"), "0") != "0"
	c.Timeout = cmp.Or(c.Timeout, 20*time.Second)
	return c
}

// Locate returns the paths of the set's files, or nil unless all of them are on
// this machine. It neither reads nor downloads them.
func (c Catalog) Locate(set Set) ([]string, error) {
	c = c.withDefaults()
	var paths []string
	for _, f := range set.files {
		path, _, err := c.find(f)
		if path == "" {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// Fetch downloads those of the set's files that are not on this machine, checks
// all of them, and returns their paths.
func (c Catalog) Fetch(ctx context.Context, set Set) ([]string, error) {
	c.insist = true
	contents, err := c.readAll(ctx, set)
	var paths []string
	for _, content := range contents {
		paths = append(paths, content.path)
	}
	return paths, err
}

func (c Catalog) readAll(ctx context.Context, set Set) ([]content, error) {
	c = c.withDefaults()
	// Files at hand come first, so that a missing one cannot hide a damaged one.
	contents := make([]content, len(set.files))
	var err error
	for i, f := range set.files {
		if contents[i], err = c.readLocal(f); err != nil {
			return nil, err
		}
	}
	for i, f := range set.files {
		if contents[i].path != "" {
			continue
		}
		if contents[i], err = c.download(ctx, f); err != nil {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			return nil, fmt.Errorf("%s is %w, and %w", f.editions[0].name, ErrUnavailable, err)
		}
	}
	return contents, nil
}

// format turns a set's files into a T, or makes one up.
type format[T any] interface {
	parse(set Set, files [][]byte, origin Origin) (*T, error)
	standIn(set Set, origin Origin) *T
}

var (
	_ format[Table]     = tableFormat{}
	_ format[Table]     = pokerFormat{}
	_ format[AccessLog] = accessLogFormat{}
	_ format[SystemLog] = systemLogFormat{}
)

// load returns the named set, or its stand-in. Kind names T in an error.
func load[T any](ctx context.Context, c Catalog, name, kind string) (*T, error) {
	set, err := Lookup(name)
	if err != nil {
		return nil, err
	}
	format, ok := set.format.(format[T])
	if !ok {
		return nil, fmt.Errorf("data set %s is not %s", set.Name, kind)
	}
	contents, err := c.readAll(ctx, set)
	if errors.Is(err, ErrUnavailable) {
		return format.standIn(set, Origin{Name: set.Name, StandIn: true, Note: err.Error()}), nil
	}
	if err != nil {
		return nil, err
	}
	origin := Origin{Name: set.Name}
	var files [][]byte
	for _, content := range contents {
		files = append(files, content.data)
		origin.SHA256 += content.sha256
	}
	if len(files) > 1 {
		origin.SHA256 = checksum([]byte(origin.SHA256))
	}
	loaded, err := format.parse(set, files, origin)
	if err != nil {
		return nil, fmt.Errorf("data set %s: %w", set.Name, err)
	}
	return loaded, nil
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

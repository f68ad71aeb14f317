package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/harness/results"
)

// No table or paper can have these names, since they hold a dot.
const (
	manifestFile = "quarry.manifest.json"
	paperFile    = "quarry.paper.json"
	backupDir    = "quarry.backup"
)

// fileHeader starts the manifest and each paper's record.
type fileHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

var manifestHeader = fileHeader{"quarry manifest", 1}

// readJSON decodes the file at path, which must start with the expected header, into
// value. It reports whether the file exists.
func readJSON(path string, expected fileHeader, value any) (found bool, err error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var header fileHeader
	_ = json.Unmarshal(content, &header) // A damaged file has no header.
	if header.Format == expected.Format && header.Version > expected.Version {
		return true, fmt.Errorf("%s is in format version %d, and this quarry reads up to %d: use a newer quarry", path, header.Version, expected.Version)
	}
	if header != expected || json.Unmarshal(content, value) != nil {
		return true, fmt.Errorf("%s is damaged: restore or delete it", path)
	}
	return true, nil
}

func encodeJSON(value any) []byte {
	content, _ := json.MarshalIndent(value, "", "  ") // The values hold only strings, numbers and booleans.
	return append(content, '\n')
}

func hashContent(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// manifest records the files that this package wrote in a directory. No other file is
// replaced or removed, nor is one that has been modified since.
type manifest struct {
	fileHeader
	// Hashes holds each file's SHA-256, by its path below dir.
	Hashes map[string]string `json:"sha256"`

	dir string
	// backups holds copies that the next write stores, and does not record.
	backups results.Files
}

func loadManifest(dir string) (*manifest, error) {
	m := &manifest{fileHeader: manifestHeader, dir: dir, backups: results.Files{}}
	_, err := readJSON(filepath.Join(dir, manifestFile), manifestHeader, m)
	if m.Hashes == nil {
		m.Hashes = map[string]string{}
	}
	return m, err
}

// read returns the content of a regular file, or nil.
func (m *manifest) read(name string) []byte {
	path := filepath.Join(m.dir, name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := os.ReadFile(path) // An unreadable file is not shown to be ours.
	return content
}

// owns reports whether the file is as it was written.
func (m *manifest) owns(name string) bool {
	return m.Hashes[name] != "" && m.Hashes[name] == hashContent(m.read(name))
}

// hasPaper reports whether any file of the paper is recorded.
func (m *manifest) hasPaper(paper string) bool {
	for name := range m.Hashes {
		if strings.HasPrefix(name, paper+"/") {
			return true
		}
	}
	return false
}

// check returns an error that lists those of the files that exist and may not be replaced.
func (m *manifest) check(names ...string) error {
	const maxListed = 5
	var conflicts []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		path := filepath.Join(m.dir, name)
		switch _, err := os.Stat(path); {
		case errors.Is(err, fs.ErrNotExist) || m.owns(name):
		case err != nil:
			return err
		case m.Hashes[name] != "":
			conflicts = append(conflicts, path+", which was modified after quarry wrote it")
		default:
			conflicts = append(conflicts, path+", which quarry did not write or which was modified since")
		}
	}
	if len(conflicts) == 0 {
		return nil
	}
	if len(conflicts) > maxListed {
		conflicts = append(conflicts[:maxListed], fmt.Sprintf("and %d more", len(conflicts)-maxListed))
	}
	return fmt.Errorf("refusing to replace %s: move or delete each such file, or name another directory", strings.Join(conflicts, "; "))
}

// write stores the files and the updated manifest, or nothing if one of them conflicts.
// It removes the files whose content is nil, except those that it does not own.
func (m *manifest) write(files results.Files) error {
	changes := maps.Clone(m.backups)
	var replaced []string
	for name, content := range files {
		if content != nil || m.owns(name) {
			changes[name] = content
		}
	}
	for name, content := range changes {
		if content != nil && !bytes.Equal(content, m.read(name)) {
			replaced = append(replaced, name)
		}
	}
	if err := m.check(replaced...); err != nil {
		return err
	}
	for name, content := range files {
		if content == nil {
			delete(m.Hashes, name)
		} else {
			m.Hashes[name] = hashContent(content)
		}
	}
	changes[manifestFile] = encodeJSON(m)
	clear(m.backups)
	return changes.Write(m.dir)
}

package sim

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/quarry/quarry/data/input"
)

//go:embed defaults.toml profiles presets
var builtin embed.FS

// Profiles returns the names of the built-in frameworks.
func Profiles() []string { return builtinNames("profiles") }

// Presets returns the names of the papers' clusters.
func Presets() []string { return builtinNames("presets") }

func builtinNames(dir string) (names []string) {
	entries, _ := builtin.ReadDir(dir) // embedded, so it is there
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}

// Load returns a preset by name, a profile by name on the default hardware, or
// else the cluster in the file at that path.
func Load(name string) (Cluster, error) {
	if slices.Contains(Profiles(), name) {
		return Parse(name, fmt.Appendf(nil, "profile = %q", name))
	}
	if data, err := builtin.ReadFile("presets/" + name + ".toml"); err == nil {
		return Parse(name, data)
	}
	data, err := input.ReadSettings(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Cluster{}, fmt.Errorf("cluster %q is neither a file nor one of %s", name, strings.Join(append(Presets(), Profiles()...), ", "))
	}
	if err != nil {
		return Cluster{}, err
	}
	return Parse(name, data)
}

// Parse reads a cluster file. Its keys override those of the profile that it
// names, and the default hardware. An error gives name and the line.
func Parse(name string, data []byte) (Cluster, error) {
	doc, err := parseDocument(name, data)
	if err != nil {
		return Cluster{}, err
	}
	if len(doc.values) == 0 {
		return Cluster{}, fmt.Errorf("%s: the cluster file sets no key", name)
	}
	c := Cluster{Name: name, origins: map[string]origin{}}
	if err := c.applyBuiltin("defaults.toml"); err != nil {
		return Cluster{}, err
	}
	profile := "bare"
	if named, ok := doc.values["profile"]; ok {
		profile = strings.ToLower(fmt.Sprint(named))
		delete(doc.values, "profile")
	}
	if c, err = c.WithProfile(profile); err != nil {
		return Cluster{}, doc.errorAt("profile", err)
	}
	if err := c.apply(doc); err != nil {
		return Cluster{}, err
	}
	return c, nil
}

// WithProfile returns c's hardware and faults under a built-in framework. If c
// has that profile already, what its file changed in it stays.
func (c Cluster) WithProfile(name string) (Cluster, error) {
	if !slices.Contains(Profiles(), name) {
		return Cluster{}, fmt.Errorf("%q is not one of the profiles %s", name, strings.Join(Profiles(), ", "))
	}
	if name == c.Profile.Name {
		return c, nil
	}
	origins := map[string]origin{}
	for _, s := range c.settings() {
		if s.group != framework {
			origins[s.key] = c.originOf(s.key)
		}
	}
	c.Profile, c.origins = Profile{Name: name}, origins
	err := c.applyBuiltin("profiles/" + name + ".toml")
	return c, err
}

func (c *Cluster) applyBuiltin(path string) error {
	data, err := builtin.ReadFile(path)
	if err != nil {
		return err
	}
	doc, err := parseDocument(path, data)
	if err != nil {
		return err
	}
	return c.apply(doc)
}

// apply sets the fields that doc gives, and their origins.
func (c *Cluster) apply(doc document) error {
	settings := c.settings()
	var tables []string
	for _, key := range doc.keysOf("", doc.values) {
		if slices.Contains([]Basis{Measured, Sourced, Assumed}, Basis(key)) {
			tables = append(tables, key)
			continue
		}
		i := slices.IndexFunc(settings, func(s setting) bool { return s.key == key })
		if i < 0 {
			known := []string{"profile"}
			for _, s := range settings {
				known = append(known, s.key)
			}
			return doc.errorAt(key, fmt.Errorf("unknown key; the keys are %s", strings.Join(known, ", ")))
		}
		if err := cmp.Or(settings[i].value.set(doc.values[key]), settings[i].value.check()); err != nil {
			return doc.errorAt(key, err)
		}
		delete(c.origins, key)
	}
	for _, table := range tables {
		if err := c.applyOrigins(doc, table); err != nil {
			return err
		}
	}
	return nil
}

// applyOrigins reads a table such as [measured], which has a note for each key.
func (c *Cluster) applyOrigins(doc document, table string) error {
	notes, ok := doc.values[table].(map[string]any)
	if !ok {
		return doc.errorAt(table, errors.New("want a table of notes"))
	}
	for _, key := range doc.keysOf(table+".", notes) {
		note, isText := notes[key].(string)
		if _, isSet := doc.values[key]; !isSet || !isText {
			return doc.errorAt(table+"."+key, errors.New("want a note in quotes on a key that is set above the first table"))
		}
		if earlier, ok := c.origins[key]; ok {
			return doc.errorAt(table+"."+key, fmt.Errorf("it is %s already", earlier.basis))
		}
		c.origins[key] = origin{Basis(table), note}
	}
	return nil
}

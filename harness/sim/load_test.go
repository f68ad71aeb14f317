package sim_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/quarry/quarry/harness/sim"
)

func mustLoad(t *testing.T, name string) sim.Cluster {
	t.Helper()
	c, err := sim.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func constant(c sim.Cluster, key string) string {
	constants := c.Constants()
	found := constants[slices.IndexFunc(constants, func(k sim.Constant) bool { return k.Key == key })]
	return found.Value + " " + string(found.Basis)
}

func TestBuiltinsExplainTheirConstants(t *testing.T) {
	names := append(sim.Profiles(), sim.Presets()...)
	if got := fmt.Sprint(names); got != "[bare beam hadoop hbase spark storm dedup knn stream weblog]" {
		t.Errorf("got %v", got)
	}
	for _, name := range names {
		for _, k := range mustLoad(t, name).Constants() {
			if k.Note == "" && !slices.Contains([]string{"0", "0s", "0B/s", "1", "false"}, k.Value) {
				t.Errorf("%s has no note on %s = %s", name, k.Key, k.Value)
			}
		}
	}
}

func TestFileOverridesProfileAndDefaults(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.toml")
	text := "\ufeffprofile = 'Spark'\r\nbandwidth = '10 Gbit/s'\r\nmemory = '1.5GiB'\r\ntask = '2 ms'\r\n[measured]\r\nbandwidth = 'iperf3'\r\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	c := mustLoad(t, path)
	if c.Bandwidth != 1.25e9 || c.Memory != 3<<29 || c.Profile.Task != 2*time.Millisecond {
		t.Errorf("got %+v", c)
	}
	same, _ := c.WithProfile("spark")
	hadoop, _ := c.WithProfile("hadoop")
	for i, check := range [][2]string{
		{constant(c, "bandwidth"), "10Gbit/s measured"},
		{constant(c, "memory_factor"), "2 sourced"},
		{constant(c, "cores"), "4 assumed"},
		{constant(same, "task"), "2ms assumed"}, // no longer the measured value
		{constant(hadoop, "bandwidth"), "10Gbit/s measured"},
		{constant(hadoop, "stage"), "0s assumed"},
		{constant(hadoop, "job"), "25s sourced"},
	} {
		if check[0] != check[1] {
			t.Errorf("check %d: got %s, want %s", i, check[0], check[1])
		}
	}
}

var badFiles = map[string]string{
	"# empty":                        `f: the cluster file sets no key`,
	"\nnode = 3":                     `f:2: "node": unknown key; the keys are profile, nodes,`,
	"\n\n[network]\nlatency = '1ms'": `f:3: "network": unknown key`,
	"bandwidth = '1Gb/s'":            `f:1: "bandwidth": "1Gb/s" is not a number followed by one of B/s,`,
	"cores = 2\nmemory = 16":         `f:2: "memory": "16" is not a number followed by one of B,`,
	"latency = 5":                    `f:1: "latency": "5" is not a number followed by one of ns,`,
	"\nlatency = 5ms":                `needs quotes`,
	"latency = '-1s'":                `"latency": -1s is not between 0s and`,
	"disk = '0MB/s'":                 `"disk": 0B/s is not between 1B/s and`,
	"# none\nnodes = 0":              `f:2: "nodes": 0 is not between 1 and 65536`,
	"nodes = 2.5":                    `want a whole number`,
	"speed = nan":                    `NaN is not between`,
	"speculation = 'yes'":            `want true or false`,
	"failures = '3s'":                `want a list of times`,
	"failures = ['3s', '-1s']":       `-1s is not between`,
	"nodes = 1\nnodes = 2":           `f:2:`,
	"\nprofile = 'flink'":            `f:2: "profile": "flink" is not one of the profiles bare,`,
	"[measured]\n\nnodes = 4":        `f:3: "measured.nodes": want a note in quotes on a key that is set above`,
	"\nmeasured = {cores = 'x'}":     `f:2: "measured.cores"`,
	"cores = 1\nmeasured.cores = 'a'\nsourced.cores = 'b'": `f:3: "sourced.cores": it is measured already`,
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range badFiles {
		if _, err := sim.Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
	if _, err := sim.Load("sprak"); err == nil || !strings.Contains(err.Error(), "neither a file nor one of dedup,") {
		t.Errorf("got %v", err)
	}
}

func TestLoadReadsFilesAsPeopleSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.toml")
	load := func(content string) (sim.Cluster, error) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return sim.Load(path)
	}
	if c, err := load("\xff\xfe" + strings.Join(strings.Split("nodes = 3\r\n", ""), "\x00") + "\x00"); err != nil || c.Nodes != 3 {
		t.Errorf("UTF-16 gives %d nodes, and the error %v", c.Nodes, err)
	}
	if _, err := load(strings.Repeat("#", 1<<16+1)); err == nil || !strings.Contains(err.Error(), "at most 64 KiB") {
		t.Errorf("a long file gives %v", err)
	}
}

func TestVaryTouchesOnlyWhatIsAssumed(t *testing.T) {
	c := mustLoad(t, "weblog")
	varied := c.Vary(0.5, 10)
	for key, want := range map[string]string{
		"compute_factor": "7.2 measured", "plain_factor": "0.42 measured", "latency": "1ms assumed", "disk": "15MB/s assumed", "startup": "7.1s measured",
		"task": "227µs measured", "memory_factor": "2 sourced", "cores": "4 assumed", "speed": "1 assumed",
	} {
		if got := constant(varied, key); got != want {
			t.Errorf("%s is %s, want %s", key, got, want)
		}
	}
	if variants := c.Variants(); len(variants) != 9 || !slices.Equal(variants[0].Cluster.Constants(), c.Constants()) {
		t.Errorf("got %d variants, the first being %+v", len(variants), variants[0])
	}
}

func TestManualAgreesWithTheCode(t *testing.T) {
	manual, err := os.ReadFile("../../docs/simulator.md")
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)```toml(.*?)```").FindSubmatch(manual)[1]
	c, err := sim.Parse("simulator.md", example)
	if err != nil {
		t.Fatal(err)
	}
	c.Faults.StragglerShare = 1 // lists the faults too
	for _, k := range c.Constants() {
		if !strings.Contains(string(manual), "`"+k.Key+"`") {
			t.Errorf("the manual leaves out %s", k.Key)
		}
	}
}

// Any file is refused, or gives a cluster whose variants are all valid.
func FuzzParse(f *testing.F) {
	for text := range badFiles {
		f.Add([]byte(text[:min(len(text), 100)]))
	}
	f.Add([]byte("profile = 'spark'\ndisk = '1B/s'\njob = '1000h'\nfailures = ['1s']\n[sourced]\njob = 'x'"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := sim.Parse("f", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("%v does not name the file", err)
			}
			return
		}
		for _, v := range c.Variants() {
			if err := v.Cluster.Check(); err != nil {
				t.Error(err)
			}
		}
	})
}

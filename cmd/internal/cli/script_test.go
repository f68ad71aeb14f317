package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"quarry": func() { os.Exit(Main(os.Args[1:])) }})
}

// TestScripts runs testdata/script/*.txtar. Beside testscript's own commands:
//
//	status N PROGRAM ARG...   run the program and expect exit status N
//	json PATH WANT [WITHIN]   expect a value, such as centers.0.1, in the last standard output
//	unescape FILE TEXT        write TEXT, with Go's escapes such as \xff, to FILE
//	gzip FILE                 write FILE.gz
//
// The condition [data] holds when QUARRY_DATA is set.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("QUARRY_OFFLINE", "1")
			env.Setenv("QUARRY_DATA", os.Getenv("QUARRY_DATA"))
			env.Setenv("XDG_CACHE_HOME", env.WorkDir+"/.cache")
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "data" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Getenv("QUARRY_DATA") != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": expectStatus, "json": expectJSON, "unescape": writeUnescaped, "gzip": writeGzip,
		},
	})
}

func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func expectJSON(ts *testscript.TestScript, negated bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[key]
		case []any:
			if i, err := strconv.Atoi(key); err == nil && i < len(parent) {
				value, found = parent[i], true
			}
		}
		if !found {
			ts.Fatalf("the JSON has no %s", args[0])
		}
	}
	got, err := json.Marshal(value)
	ts.Check(err)
	equal := string(got) == args[1] || value == args[1]
	if number, ok := value.(float64); ok && len(args) > 2 {
		var want, within float64
		_, err := fmt.Sscan(args[1]+" "+args[2], &want, &within)
		ts.Check(err)
		equal = math.Abs(number-want) <= within
	}
	if equal == negated {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

func writeUnescaped(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[1], `"`, `\"`) + `"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}

func writeGzip(ts *testscript.TestScript, _ bool, args []string) {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(ts.ReadFile(args[0])))
	ts.Check(errors.Join(err, w.Close()))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".gz"), []byte(packed.String()), 0o666))
}

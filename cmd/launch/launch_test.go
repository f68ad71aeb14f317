package launch_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/pflag"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/cmd/internal/cli"
	"github.com/quarry/quarry/cmd/launch"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"quarry":        func() { os.Exit(cli.Main(os.Args[1:])) },
		"quarry-remote": func() { os.Exit(launch.Main(backend(enginetest.Remote{}), os.Args[1:])) },
		"quarry-hangup": func() { os.Exit(launch.Main(backend(hangingUp{}), os.Args[1:])) },
	})
}

// backend keeps a folder from its opening to its release, as Beam's does.
func backend(cluster engine.Cluster) launch.Backend {
	return launch.Backend{
		Program: "quarry", AddFlags: func(*pflag.FlagSet) {}, Check: func() error { return nil },
		Open: func(context.Context) (engine.Cluster, func() error, error) {
			return cluster, func() error { return os.Remove("shelf") }, os.Mkdir("shelf", 0o700)
		},
	}
}

// hangingUp is a cluster during whose first job the terminal is closed.
type hangingUp struct{ enginetest.Remote }

func (hangingUp) Run(ctx context.Context, _ *engine.Stage, _ func(int, any) error) error {
	_ = syscall.Kill(os.Getpid(), syscall.SIGHUP)
	<-ctx.Done()
	return context.Cause(ctx)
}

// run returns the status and the output of a command in a new folder, with the files
// that are there afterwards. A nil stdout is captured.
func run(t *testing.T, files map[string]string, stdout *os.File, line string) string {
	t.Helper()
	args := strings.Fields(line)
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	var printed, messages bytes.Buffer
	if cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &printed, &messages; stdout != nil {
		cmd.Stdout = stdout
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	text := fmt.Sprintf("%v\n%s%s", cmd.ProcessState, &messages, &printed)
	left, _ := os.ReadDir(cmd.Dir)
	for _, file := range left {
		if content, err := os.ReadFile(filepath.Join(cmd.Dir, file.Name())); err != nil || string(content) != files[file.Name()] {
			text += fmt.Sprintf("wrote %s\n%s", file.Name(), content)
		}
	}
	return text
}

func lines(n int, format string) string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i%3*100+random.IntN(50), i%3)
	}
	return text.String()
}

func TestBadInputsEndAsOnOneMachine(t *testing.T) {
	const row, request = "%d.5,%d", `192.0.2.%d - - [03/Feb/2025:10:00:00 +0000] "GET /%d HTTP/1.1" 200 5`
	binary := make([]byte, 5000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(binary)
	for args, format := range map[string]string{
		"kmeans in --k 2 --labels out.svg": row, "knn --train in --test good --labels out.svg": row, "knn --train good --test in --labels out.svg": row,
		"logs good in --plot out.svg": request, "dedup in --output out.svg": request, "dedup in --mode records --output out.svg": row,
	} {
		t.Run(args, func(t *testing.T) {
			t.Parallel()
			good := lines(30, format)
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			fmt.Fprint(w, lines(3000, format))
			w.Close()
			for fault, content := range map[string]string{
				"empty": "", "blank": "\n \n", "one line": lines(1, format), "binary": string(binary), "cut line": good[:len(good)-3],
				"open quote": good + `"1`, "cut archive": packed.String()[:packed.Len()-50],
			} {
				files := map[string]string{"in": content, "good": good, "out.svg": "old"}
				got, want := run(t, files, nil, "quarry-remote "+args), run(t, files, nil, "quarry "+args)
				refused := strings.HasPrefix(got, "exit status 1\n") && !strings.Contains(got, "wrote ")
				if got != want || !refused && (fault == "binary" || fault == "cut archive" || !strings.HasPrefix(got, "exit status 0\n")) {
					t.Errorf("%s, on a cluster: %.700s\nlocally: %.700s", fault, got, want)
				}
			}
			got := run(t, map[string]string{"out.svg": good, "good": good}, nil, "quarry-remote "+strings.Replace(args, " in ", " ./out.svg ", 1))
			if !strings.HasPrefix(got, "exit status 2\n") || !strings.Contains(got, "also an input") || strings.Contains(got, "wrote ") {
				t.Errorf("an output that is an input: %.700s", got)
			}
		})
	}
}

func TestAClosedPipeOrTerminalReleasesTheCluster(t *testing.T) {
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	out.Close()
	defer in.Close()
	files := map[string]string{"in": lines(30, "%d.5,%d")}
	for _, args := range []string{"dedup in", "kmeans in --k 2 --labels -", "kmeans in --k 2"} {
		if got := run(t, files, in, "quarry-remote "+args); !strings.HasPrefix(got, "signal: broken pipe\n") || strings.Contains(got, "wrote ") || strings.Contains(got, "quarry: ") {
			t.Errorf("%s: %s", args, got)
		}
	}
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("it runs under nohup")
	}
	if got := run(t, files, nil, "quarry-hangup kmeans in"); !strings.HasPrefix(got, "exit status 1\n") || !strings.Contains(got, "hangup") || strings.Contains(got, "wrote ") {
		t.Error(got)
	}
}

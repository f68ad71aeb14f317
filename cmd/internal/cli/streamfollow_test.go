//go:build unix

package cli

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

func waitUntil(t *testing.T, condition string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", condition)
		}
	}
}

func TestStreamFollowsRotationsAcrossAKill(t *testing.T) {
	t.Chdir(t.TempDir())
	const header, flags = "x,y\n", " --eps 1 --min-points 3 --window 100"
	random := rand.New(rand.NewPCG(1, 0))
	all, rowCount := header, 0
	appendRows := func(path, prefix string, count int) {
		var text strings.Builder
		for range count {
			fmt.Fprintf(&text, "%.4f,%.4f\n", float64(20*random.IntN(3))+random.Float64(), random.Float64())
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		mustDo(t, err)
		defer file.Close()
		_, err = file.WriteString(prefix + text.String())
		mustDo(t, err)
		all, rowCount = all+text.String(), rowCount+count
	}
	var printed bytes.Buffer
	start := func() *exec.Cmd {
		child := exec.CommandContext(t.Context(), "quarry", strings.Fields("stream rows.csv --follow --labels labels --checkpoint state"+flags)...)
		child.Stdout = &printed
		mustDo(t, child.Start())
		return child
	}
	waitForLabels := func() {
		waitUntil(t, "every closed window is labelled and a checkpoint exists", func() bool {
			labels, _ := os.ReadFile("labels")
			_, err := os.Stat("state")
			return err == nil && bytes.Count(labels, []byte("\n")) == 1+rowCount/100*100
		})
	}

	child := start()
	appendRows("rows.csv", header, 250)
	waitForLabels()
	mustDo(t, os.Rename("rows.csv", "rows.csv.1"))
	appendRows("rows.csv.1", "", 100)
	appendRows("rows.csv", header, 200)
	waitForLabels()
	mustDo(t, child.Process.Kill())
	_ = child.Wait()

	appendRows("rows.csv", "", 100)
	mustDo(t, os.Rename("rows.csv.1", "rows.csv.2"))
	mustDo(t, os.Rename("rows.csv", "rows.csv.1"))
	appendRows("rows.csv", "", 300)
	child = start()
	waitForLabels()
	mustDo(t, child.Process.Signal(syscall.SIGTERM))
	mustDo(t, child.Wait())

	mustDo(t, os.WriteFile("all.csv", []byte(all), 0o600))
	runQuarry(t, "stream all.csv --labels expected"+flags)
	labels, _ := os.ReadFile("labels")
	if expected, _ := os.ReadFile("expected"); !bytes.Equal(labels, expected) || !strings.Contains(printed.String(), "950 rows, 0 of them noise") {
		t.Errorf("%d bytes of labels, expected %d:\n%s", len(labels), len(expected), &printed)
	}
}

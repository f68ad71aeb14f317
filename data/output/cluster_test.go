package output_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/data/output"
)

func keep[T engine.Plain](ctx context.Context, t *testing.T, parts ...[]T) (all engine.Kept[T]) {
	t.Helper()
	for _, part := range parts {
		kept, err := engine.Keep(ctx, part)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, kept...)
	}
	return all
}

func TestSaveKeptContent(t *testing.T) {
	var traffic enginetest.Traffic
	for _, on := range []engine.Options{{}, {Engine: enginetest.Remote{Traffic: &traffic}}} {
		ctx := engine.OnDriver(t.Context(), on.Engine)
		text := output.Text(keep(ctx, t, []byte("one\n"), nil, []byte("two\n")))
		labels := output.KeptLabels{
			Values: keep(ctx, t, []int32{0}, []int32{1, 1}), Names: []string{"a", "=b"},
			Runs: []output.RowRun{{Rows: 3, Skipped: keep(ctx, t, []int64{1})}, {}, {Rows: 2, Skipped: keep(ctx, t, []int64{0})}},
		}
		for want, save := range map[string]func(context.Context, engine.Options, string) error{
			"one\ntwo\n": text.Save, "label\na\nNA\n'=b\nNA\n'=b\n": output.Labels{Kept: &labels}.Save,
		} {
			dir := t.TempDir()
			path := filepath.Join(dir, "out")
			if err := os.WriteFile(path, make([]byte, 100), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := save(t.Context(), on, path); err != nil {
				t.Fatal(err)
			}
			got, _ := os.ReadFile(path)
			if files, _ := os.ReadDir(dir); string(got) != want || len(files) != 1 {
				t.Errorf("got %q among %v, want %q", got, files, want)
			}
		}
	}
	if traffic.Submissions != 2 || traffic.Received > 2 {
		t.Errorf("the driver's share was %+v", traffic)
	}
}

// watched is a cluster that notes the permissions of a folder's files when it is given work.
type watched struct {
	enginetest.Remote
	dir   string
	modes *[]os.FileMode
}

func (w watched) Run(ctx context.Context, stage *engine.Stage, collect func(int, any) error) error {
	files, _ := os.ReadDir(w.dir)
	for _, file := range files {
		info, _ := file.Info()
		*w.modes = append(*w.modes, info.Mode())
	}
	return w.Remote.Run(ctx, stage, collect)
}

func TestWorkersOfTheFoldersGroupMayFillAFile(t *testing.T) {
	for folder, want := range map[os.FileMode]os.FileMode{0o770: 0o660, 0o750: 0o640, 0o777 | os.ModeSticky: 0o640} {
		cluster := watched{dir: t.TempDir(), modes: new([]os.FileMode)}
		path := filepath.Join(cluster.dir, "out")
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, 0o640), os.Chmod(cluster.dir, folder),
			output.Text(nil).Save(t.Context(), engine.Options{Engine: cluster}, path)); err != nil {
			t.Fatal(err)
		}
		if info, _ := os.Stat(path); (*cluster.modes)[0] != want || info.Mode() != 0o640 {
			t.Errorf("in %v the workers found %v, and it ended as %v", folder, *cluster.modes, info.Mode())
		}
	}
}

package model_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	_ "github.com/quarry/quarry/harness/jobs/dbscan"
	_ "github.com/quarry/quarry/harness/jobs/knn"
	_ "github.com/quarry/quarry/harness/jobs/visitors"
	"github.com/quarry/quarry/harness/model"
)

func TestVersion1OfKNNStillPredicts(t *testing.T) {
	m, err := model.Load(t.Context(), "testdata/knn.v1.model")
	if err != nil {
		t.Fatal(err)
	}
	p, err := m.Predict(t.Context(), model.Request{Path: file(t, "y,x\n9,9\n2,1\n")})
	if err != nil || !slices.Equal(p.Labels.Values, []int{1, 0}) {
		t.Errorf("got %+v, %v", p, err)
	}
}

func file(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// FuzzPredict goes behind the checksum, as a model that another program wrote does.
func FuzzPredict(f *testing.F) {
	for _, path := range []string{
		"testdata/kmeans.v1.model", "testdata/knn.v1.model", "../jobs/dbscan/testdata/version1.model", "../jobs/visitors/testdata/version1.model",
	} {
		m, err := model.Load(f.Context(), path)
		if err != nil {
			f.Fatal(err)
		}
		body, _ := json.Marshal(m)
		f.Add(body)
	}
	inputs := []string{
		file(f, "x,y,size,price,kind\n1,2,3,4,a\n"), file(f, "1,2\n3,4\n"), file(f, "1,2,a\n"),
		file(f, `192.0.2.1 - - [03/Feb/2025:10:00:00 +0000] "GET /a HTTP/1.1" 200 5`),
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var m model.Model
		if json.Unmarshal(body, &m) != nil {
			return
		}
		for _, path := range inputs {
			if p, err := m.Predict(t.Context(), model.Request{Path: path}); err == nil && (len(p.Labels.Values) == 0 || p.Labels.Write(io.Discard) != nil) {
				t.Errorf("no labels, and no error: %v", p)
			}
		}
	})
}

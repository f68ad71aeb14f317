package hbase

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/quarry/quarry/algos/classify"
	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
	"github.com/quarry/quarry/algos/knn"
	"github.com/quarry/quarry/algos/kv"
	"github.com/quarry/quarry/algos/rows"
	"github.com/quarry/quarry/algos/scale"
	"github.com/quarry/quarry/data/catalog"
	"github.com/quarry/quarry/harness/connect"
	"github.com/quarry/quarry/harness/servertest"
)

// server is a real HBase in standalone mode, with a plain gateway and one with TLS.
type server struct {
	*servertest.Process
	plain, secure, authority string
}

func startServer(t testing.TB, javaOptions ...string) *server {
	jars := servertest.Tool(t, "jars/hbase")
	plain, secure := servertest.Port(t), servertest.Port(t)
	cert, key := servertest.Certificate(t)
	args := append([]string{"java", "-Xmx3g", "-XX:+UseSerialGC", "-Djava.net.preferIPv4Stack=true", "-cp", jars + "/*"}, javaOptions...)
	for _, name := range []string{"java.nio", "java.lang", "sun.nio.ch", "jdk.internal.misc"} {
		args = append(args, "--add-opens=java.base/"+name+"=ALL-UNNAMED")
	}
	args = append(args, must(filepath.Abs("testdata/Standalone.java")), strconv.Itoa(servertest.Port(t)), strconv.Itoa(plain), strconv.Itoa(secure), cert, key)
	process := servertest.Start(t, servertest.Command{Args: args, Ready: servertest.Listening(secure)})
	return &server{process, servertest.Address(plain), servertest.Address(secure), cert}
}

func (s *server) open(t testing.TB, table string) *Store {
	t.Helper()
	store, err := Open(t.Context(), Config{Address: s.plain, Table: table})
	if err != nil {
		t.Fatal(err)
	}
	return store
}

// administer makes a request about a table's schema that the package never would.
func (s *server) administer(t *testing.T, table, method, body string) string {
	t.Helper()
	r := request{method: method, path: "schema", media: jsonType}
	if body != "" {
		r.body = []byte(body)
	}
	return string(must(must(newGateway(Config{Address: s.plain, Table: table})).ask(t.Context(), r)))
}

// proxy passes on the requests that allow accepts.
func (s *server) proxy(allow func(http.ResponseWriter, *http.Request) bool) http.HandlerFunc {
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.plain})
	return func(w http.ResponseWriter, r *http.Request) {
		if allow(w, r) {
			forward.ServeHTTP(w, r)
		}
	}
}

// splitOf returns a real set, or its stand-in if that is not at hand.
func splitOf(t testing.TB, name string) *classify.Split {
	set := must(catalog.Catalog{Offline: true}.Table(t.Context(), name))
	if set.StandIn {
		t.Log(set.Note)
	}
	return must(classify.RandomSplit(set.X, set.Labels, 0.7, scale.MinMax, 1))
}

func firstRows(s *classify.Split, first, train, test int) *classify.Split {
	return &classify.Split{
		Train: rows.Of(s.Train).Slice(first, first+train).Matrix(), TrainLabels: s.TrainLabels[first : first+train],
		Test: rows.Of(s.Test).Slice(0, test).Matrix(),
	}
}

// agree fits cfg and fails unless it predicts as it does on the embedded store.
func agree(t *testing.T, s *classify.Split, cfg knn.Config) (_ *knn.Model, err error) {
	var (
		models  [2]*knn.Model
		results [2]knn.Result
	)
	for i, cfg := range []knn.Config{cfg, {Method: cfg.Method}} {
		if models[i], err = knn.Fit(t.Context(), s.Train, s.TrainLabels, cfg); err != nil {
			return nil, err
		}
		if results[i], err = models[i].Classify(t.Context(), s.Test, cfg.Options); err != nil {
			return nil, err
		}
	}
	if !reflect.DeepEqual(results[0], results[1]) {
		t.Errorf("%s predicts otherwise than on the embedded store", cfg.Method)
	}
	return models[0], nil
}

var methods = []knn.Method{knn.Paper, knn.Hash}

func TestOnARealServer(t *testing.T) {
	s := startServer(t, "-Dflush.size=4194304", "-XX:TieredStopAtLevel=1") // the quick compiler alone starts sooner
	skin := splitOf(t, "skin")
	few := firstRows(skin, 0, 5000, 2000)

	t.Run("no version is lost or doubled", func(t *testing.T) {
		store, memory := s.open(t, "version"), new(kv.Memory) // also the name of one of the gateway's pages
		cells := []kv.Cell{{Key: "empty", Value: []byte{}}, {Key: "far", Version: math.MaxInt64 - 1, Value: []byte{0, 255}}}
		keys := []string{"absent", "empty", "far", "hot", "large", "hot"}
		for i := range 20_000 {
			cells = append(cells, kv.Cell{Key: "hot", Version: int64(i), Value: []byte{byte(i)}})
		}
		for i := range 9 {
			cells = append(cells, kv.Cell{Key: "large", Version: int64(i), Value: bytes.Repeat([]byte{byte(i)}, 1<<20)})
		}
		for i := range 2000 {
			keys = append(keys, fmt.Sprintf("%064b", i))
			cells = append(cells, kv.Cell{Key: fmt.Sprintf("%064b", 2*i), Value: []byte("x")})
		}
		for _, batch := range [][]kv.Cell{cells, cells, {{Key: "hot", Version: 7, Value: []byte("replaced")}}} {
			check(t, store.Put(t.Context(), batch), memory.Put(t.Context(), batch))
			if !reflect.DeepEqual(must(store.Get(t.Context(), keys)), must(memory.Get(t.Context(), keys))) {
				t.Error("the table differs from the embedded store")
			}
		}
	})

	t.Run("Skin, loaded twice", func(t *testing.T) {
		for _, method := range methods {
			for _, reused := range []bool{false, true} {
				if info := must(agree(t, skin, knn.Config{Method: method, Store: s.open(t, "")})).Info(); info.Reused != reused {
					t.Errorf("got %+v", info)
				}
			}
		}
	})

	t.Run("equal and different models load at once", func(t *testing.T) {
		var group errgroup.Group
		for _, method := range methods {
			for _, first := range []int{0, 0, 2500} {
				cfg := knn.Config{Method: method, Store: s.open(t, "")}
				group.Go(func() error {
					_, err := agree(t, firstRows(skin, first, 5000, 2000), cfg)
					return err
				})
			}
		}
		check(t, group.Wait())
	})

	t.Run("a load that broke off is done again", func(t *testing.T) {
		var writes atomic.Int64
		breaking := serve(t, s.proxy(func(w http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodPut && writes.Add(1) > 1 {
				w.WriteHeader(http.StatusForbidden)
				return false
			}
			return true
		}))
		for _, method := range methods {
			writes.Store(0)
			_, err := agree(t, few, knn.Config{Method: method, Store: must(Open(t.Context(), Config{Address: breaking, Table: "broken"}))})
			expectError(t, err, breaking, "403")
			if must(agree(t, few, knn.Config{Method: method, Store: s.open(t, "broken")})).Info().Reused {
				t.Errorf("%s takes half a load for a whole one", method)
			}
		}
	})

	t.Run("a write whose answer is lost counts once", func(t *testing.T) {
		var writes atomic.Int64
		forward := s.proxy(func(http.ResponseWriter, *http.Request) bool { return true })
		losing := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPut && writes.Add(1)%2 == 1 {
				forward(discarded{w}, r)
				panic(http.ErrAbortHandler)
			}
			forward(w, r)
		})
		must(agree(t, firstRows(skin, 99, 5000, 2000), knn.Config{Method: knn.Paper, Store: must(Open(t.Context(), Config{Address: losing}))}))
	})

	t.Run("a table that is not ours, or has changed, is left alone", func(t *testing.T) {
		s.administer(t, "theirs", http.MethodPut, `{"ColumnSchema": [{"name": "v", "VERSIONS": "2147483647"}]}`)
		model := must(agree(t, few, knn.Config{Method: knn.Paper, Store: s.open(t, "limited")}))
		s.administer(t, "limited", http.MethodPost, `{"ColumnSchema": [{"name": "v", "VERSIONS": "1"}]}`)
		for table, want := range map[string]string{"theirs": "Quarry did not create it", "limited": `VERSIONS is "1"`} {
			before := s.administer(t, table, http.MethodGet, "")
			_, err := Open(t.Context(), Config{Address: s.plain, Table: table})
			if expectError(t, err, table, want); s.administer(t, table, http.MethodGet, "") != before {
				t.Errorf("%s was changed", table)
			}
		}
		_, err := model.Predict(t.Context(), few.Test, engine.Options{})
		expectError(t, err, "every version")
		s.administer(t, "limited", http.MethodDelete, "")
		_, err = model.Predict(t.Context(), few.Test, engine.Options{})
		expectError(t, err, "limited", s.plain)
		_, err = Open(t.Context(), Config{Address: s.plain, Table: "absent:table"})
		expectError(t, err, "NamespaceNotFoundException")
	})

	t.Run("the gateway's TLS", func(t *testing.T) {
		must(agree(t, few, knn.Config{Method: knn.Hash, Store: must(Open(t.Context(), Config{Address: s.secure, Options: connect.Options{CAFile: s.authority}}))}))
		_, err := Open(t.Context(), Config{Address: "https://" + s.secure})
		expectError(t, err, s.secure, "certificate")
	})

	guarded, options := serveTLS(t, s.proxy(func(w http.ResponseWriter, r *http.Request) bool {
		user, given, _ := r.BasicAuth()
		if user != "quarry" || given != password {
			w.WriteHeader(http.StatusUnauthorized)
			return false
		}
		return true
	}))
	options.User = "quarry"

	t.Run("remote workers open the store, with a password of their own", func(t *testing.T) {
		options := options
		options.Password = connect.NewSecret(password)
		run := func(method knn.Method, timeout time.Duration) error {
			options.Timeout = timeout // another description, which the workers open afresh
			cfg := knn.Config{Method: method, Store: must(Open(t.Context(), Config{Address: guarded, Table: "remote", Options: options}))}
			cfg.Engine = enginetest.Remote{}
			_, err := agree(t, few, cfg)
			return err
		}
		expectError(t, run(knn.Paper, time.Minute), "401")
		t.Setenv("QUARRY_HBASE_PASSWORD", password)
		check(t, run(knn.Paper, 0), run(knn.Hash, 0))
	})

	t.Run("the command", func(t *testing.T) {
		quarry, pets := filepath.Join(t.TempDir(), "quarry"), "../jobs/knn/testdata/pets.csv"
		check(t, exec.Command("go", "build", "-o", quarry, "../../cmd/quarry").Run())
		for _, reused := range []bool{false, true} {
			model := filepath.Join(t.TempDir(), "model")
			command := exec.Command(quarry, "knn", "--train", pets, "--test", pets, "--k", "1", "--method", "hash", "--json", "--save", model,
				"--hbase", guarded, "--hbase-user", "quarry", "--hbase-ca", options.CAFile, "--hbase-cert", options.CertFile, "--hbase-key", options.KeyFile)
			command.Env = append(os.Environ(), "QUARRY_HBASE_PASSWORD="+password)
			var messages bytes.Buffer
			command.Stderr = &messages
			printed, err := command.Output()
			var result struct {
				Accuracy float64
				Reused   bool `json:"store_reused"`
			}
			if err != nil || json.Unmarshal(printed, &result) != nil || result.Accuracy != 1 || result.Reused != reused ||
				strings.Contains(string(slices.Concat(printed, messages.Bytes(), must(os.ReadFile(model)))), password) {
				t.Errorf("%v: %s%s", err, &messages, printed)
			}
		}
	})

	t.Run("a server that stops answering is named", func(t *testing.T) {
		store := must(newStore(Config{Address: s.plain, Options: connect.Options{Timeout: time.Second}}))
		for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
			s.Signal(signal)
			_, err := agree(t, few, knn.Config{Method: knn.Paper, Store: store})
			expectError(t, err, s.plain, "gave up after 1s")
		}
	})
}

// discarded is an answer that never reaches the client.
type discarded struct{ http.ResponseWriter }

func (discarded) WriteHeader(int)             {}
func (discarded) Write(b []byte) (int, error) { return len(b), nil }

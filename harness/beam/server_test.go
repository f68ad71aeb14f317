package beam

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/harness/connect"
	"github.com/quarry/quarry/harness/servertest"
)

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
}

func TestServerThatIsNotThereOrSilent(t *testing.T) {
	cfg := Config{Address: servertest.Address(servertest.Port(t)), Dir: t.TempDir(), Options: connect.Options{Timeout: 200 * time.Millisecond}}
	silent, err := net.Listen("tcp", cfg.Address)
	if err != nil {
		t.Fatal(err)
	}
	_, err = Open(t.Context(), cfg)
	expectError(t, err, cfg.Address, "does not answer within 200ms")
	silent.Close()
	cfg.Timeout = 0
	_, err = Open(t.Context(), cfg)
	expectError(t, err, cfg.Address, "cannot be reached")
	if left, _ := os.ReadDir(cfg.Dir); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
}

func TestServerThatStopsOrDiesDuringAJob(t *testing.T) {
	for signal, want := range map[syscall.Signal]string{syscall.SIGSTOP: "gave up after 3s: it does not answer", syscall.SIGKILL: "cannot be reached"} {
		r, started := startPrism(t), t.TempDir()+"/started"
		e := r.open(t, Config{Options: connect.Options{Timeout: 3 * time.Second}})
		var signalled sync.WaitGroup
		ctx, stop := context.WithCancel(t.Context())
		signalled.Go(func() {
			awaitFile(ctx, started)
			r.Signal(signal)
		})
		_, err := engine.Collect(ctx, e, engine.Map(engine.From([]int{0}), hang, started))
		expectError(t, err, r.address, want, "may still be running")
		stop()
		signalled.Wait()
	}
}

// guarded is a proxy as a client sees it. It keeps the job that it is given, and refuses it.
type guarded struct {
	jobpb.UnimplementedJobServiceServer
	header string
	jobs   chan string
}

func (g guarded) GetState(ctx context.Context, _ *jobpb.GetJobStateRequest) (*jobpb.JobStateEvent, error) {
	if given := metadata.ValueFromIncomingContext(ctx, "authorization"); len(given) != 1 || given[0] != g.header {
		return nil, status.Errorf(codes.Unauthenticated, "who is %s?", given)
	}
	return nil, status.Error(codes.NotFound, "no such job")
}

func (g guarded) Prepare(_ context.Context, job *jobpb.PrepareJobRequest) (*jobpb.PrepareJobResponse, error) {
	g.jobs <- job.String()
	return nil, status.Error(codes.ResourceExhausted, "the queue is full for "+g.header)
}

func TestTLSAndLogin(t *testing.T) {
	cert, key := servertest.Certificate(t)
	pair, err := tls.LoadX509KeyPair(cert, key)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("QUARRY_BEAM_PASSWORD", "hunter2")
	for user, header := range map[string]string{"": "Bearer hunter2", "ada": "Basic YWRhOmh1bnRlcjI="} {
		listener, err := net.Listen("tcp", servertest.Address(0))
		if err != nil {
			t.Fatal(err)
		}
		proxy := guarded{header: header, jobs: make(chan string, 1)}
		server := grpc.NewServer(grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAnyClientCert})))
		jobpb.RegisterJobServiceServer(server, proxy)
		go server.Serve(listener) //nolint:errcheck // it ends with Stop
		defer server.Stop()

		r := runner{address: listener.Addr().String(), options: map[string]string{"parallelism": "7"}}
		right := connect.Options{CAFile: cert, CertFile: cert, KeyFile: key, User: user}
		_, err = engine.Collect(t.Context(), r.open(t, Config{Options: right}), engine.Map(engine.From([]int{0}), refuse, struct{}{}))
		expectError(t, err, r.address, "the queue is full")
		seen := <-proxy.jobs + fmt.Sprint(err)
		if !strings.Contains(seen, "beam:option:parallelism:v1") {
			t.Errorf("the option is not in %s", seen)
		}

		wrong := right
		wrong.User = "eve"
		for want, options := range map[string]connect.Options{"refuses the login": wrong, "only over TLS": {User: user}, "certificate": {TLS: true}} {
			_, err := Open(t.Context(), Config{Address: r.address, Dir: t.TempDir(), Options: options})
			expectError(t, err, want)
			seen += fmt.Sprint(err)
		}
		for _, secret := range []string{"hunter2", "Omh1bnRlcjI", os.Getenv("AWS_SECRET_ACCESS_KEY")} {
			if strings.Contains(seen, secret) {
				t.Errorf("%s is in %s", secret, seen)
			}
		}
	}
}

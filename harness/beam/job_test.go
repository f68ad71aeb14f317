package beam

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/quarry/quarry/harness/connect"
	"github.com/quarry/quarry/harness/servertest"
)

// proxied is a job server behind a proxy, which does something to the first stream of
// messages and drops the first request for the state. The job then ends.
type proxied struct {
	jobpb.UnimplementedJobServiceServer
	first          func(context.Context) error
	end            jobpb.JobState_Enum
	streams, polls atomic.Int64
}

func (*proxied) Prepare(context.Context, *jobpb.PrepareJobRequest) (*jobpb.PrepareJobResponse, error) {
	return new(jobpb.PrepareJobResponse), nil
}

func (*proxied) Run(context.Context, *jobpb.RunJobRequest) (*jobpb.RunJobResponse, error) {
	return &jobpb.RunJobResponse{JobId: "seven"}, nil
}

func (p *proxied) GetState(_ context.Context, r *jobpb.GetJobStateRequest) (*jobpb.JobStateEvent, error) {
	if r.GetJobId() != "seven" {
		return nil, status.Error(codes.NotFound, "no such job")
	}
	switch p.polls.Add(1) {
	case 1:
		return nil, status.Error(codes.Unavailable, "upstream reset")
	case 2:
		return &jobpb.JobStateEvent{State: jobpb.JobState_RUNNING}, nil
	}
	return &jobpb.JobStateEvent{State: p.end}, nil
}

func (p *proxied) GetMessageStream(_ *jobpb.JobMessagesRequest, stream jobpb.JobService_GetMessageStreamServer) error {
	if p.streams.Add(1) == 1 {
		return p.first(stream.Context())
	}
	message := &jobpb.JobMessage{MessageText: "java.lang.RuntimeException: " + mark(errors.New("the disk is full")).Error()}
	return stream.Send(&jobpb.JobMessagesResponse{Response: &jobpb.JobMessagesResponse_MessageResponse{MessageResponse: message}})
}

func (p *proxied) dial(t *testing.T) *jobServer {
	listener, err := net.Listen("tcp", servertest.Address(0))
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	jobpb.RegisterJobServiceServer(server, p)
	go server.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(server.Stop)
	return runner{address: listener.Addr().String()}.open(t, Config{}).server
}

func TestAJobOutlastsItsStreamOfMessages(t *testing.T) {
	for name, first := range map[string]func(context.Context) error{
		"reset":     func(context.Context) error { return status.Error(codes.Internal, "stream terminated by RST_STREAM") },
		"closed":    func(context.Context) error { return nil },
		"held back": func(ctx context.Context) error { <-ctx.Done(); return nil },
	} {
		for end, want := range map[jobpb.JobState_Enum]string{jobpb.JobState_DONE: "<nil>", jobpb.JobState_FAILED: "the disk is full"} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				if err := (&proxied{first: first, end: end}).dial(t).run(t.Context(), "job", nil); fmt.Sprint(err) != want {
					t.Errorf("got %v, want %s", err, want)
				}
			})
		}
	}
}

func TestAJobThatCannotBeCancelledIsNamed(t *testing.T) {
	var noted string
	ctx, cancel := context.WithCancel(connect.WithNotes(t.Context(), func(note string) { noted = note }))
	server := &proxied{first: func(context.Context) error { cancel(); return nil }, end: jobpb.JobState_RUNNING}
	if err := server.dial(t).run(ctx, "job", nil); !errors.Is(err, context.Canceled) || !strings.Contains(noted, "job seven may still be running") {
		t.Errorf("got %v, and the note %q", err, noted)
	}
}

func TestTheGroupOfTheSharedFolderMayWork(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	for parent, want := range map[os.FileMode]os.FileMode{0o775: 0o770 | os.ModeSetgid, 0o755: 0o700} {
		dir := t.TempDir()
		if err := os.Chmod(dir, parent); err != nil {
			t.Fatal(err)
		}
		f, err := newFolder(t.Context(), dir)
		if err := errors.Join(err, f.Put(t.Context(), "kept", []byte("x"))); err != nil {
			t.Fatal(err)
		}
		own, _ := os.Stat(string(f))
		if kept, _ := os.Stat(filepath.Join(string(f), "kept")); own.Mode()&^os.ModeDir != want || kept.Mode() != 0o640 {
			t.Errorf("in %v the folder is %v, and its file %v", parent, own.Mode(), kept.Mode())
		}
		expectError(t, f.Get(t.Context(), "kept", 1, make([]byte, 1)), "kept: EOF")
	}
}

func FuzzMark(f *testing.F) {
	f.Add("line 3: \"[quarry:]\" is no number")
	f.Add("the \"disk\"\nis \xff full")
	f.Fuzz(func(t *testing.T, text string) {
		if got := unmark(fmt.Sprintf("bundle failed: %q\n\tat Worker.run", mark(errors.New(text)))); got == nil || got.Error() != text {
			t.Errorf("%q came back as %v", text, got)
		}
	})
}

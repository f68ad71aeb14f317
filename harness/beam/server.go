package beam

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/quarry/quarry/harness/connect"
)

// jobServer is a client of Beam's Job API. The SDK's own has no TLS, time-out or
// cancellation, and copies the program's flags into the pipeline options.
type jobServer struct {
	connect.Settings
	name    string // in errors
	options map[string]string
	conn    *grpc.ClientConn
	jobs    jobpb.JobServiceClient
}

// dial returns a client of a server that has answered.
func dial(ctx context.Context, cfg Config) (*jobServer, error) {
	settings, err := cfg.Load(name)
	if err != nil {
		return nil, err
	}
	options := []grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDisableServiceConfig()}
	if settings.TLS != nil {
		options[0] = grpc.WithTransportCredentials(credentials.NewTLS(settings.TLS))
	}
	if settings.User != "" || settings.Password.Reveal() != "" {
		if settings.TLS == nil {
			return nil, fmt.Errorf("a password is sent to the job server only over TLS: give --%s-tls", name)
		}
		options = append(options, grpc.WithPerRPCCredentials(login{settings}))
	}
	s := &jobServer{Settings: settings, name: "Beam job server at " + cfg.Address, options: cfg.Runner}
	if s.conn, err = grpc.NewClient("passthrough:///"+cfg.Address, options...); err != nil {
		return nil, s.explain(err)
	}
	s.jobs = jobpb.NewJobServiceClient(s.conn)
	// There is no such job, and a job server says so in one of these ways.
	_, err = call(ctx, s, s.jobs.GetState, &jobpb.GetJobStateRequest{JobId: "quarry-greeting"})
	if code := status.Code(err); code != codes.OK && code != codes.NotFound && code != codes.Unknown {
		return nil, errors.Join(cmp.Or(context.Cause(ctx), s.explain(err)), s.close())
	}
	return s, nil
}

func (s *jobServer) close() error { return s.conn.Close() }

// login is the header that a proxy checks.
type login struct{ connect.Settings }

func (l login) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if l.User == "" {
		return map[string]string{"authorization": "Bearer " + l.Password.Reveal()}, nil
	}
	return map[string]string{"authorization": "Basic " + l.Basic()}, nil
}

func (login) RequireTransportSecurity() bool { return true }

// call makes one request, within the time-out.
func call[Request, Response any](ctx context.Context, s *jobServer, method func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request) (Response, error) {
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	return method(ctx, request)
}

// explain names the server in the error of a request.
func (s *jobServer) explain(err error) error { return fmt.Errorf("%s: %w", s.name, s.reason(err)) }

func (s *jobServer) reason(err error) error {
	switch answer := status.Convert(err); answer.Code() {
	case codes.DeadlineExceeded:
		return fmt.Errorf("it does not answer within %v", s.Timeout)
	case codes.Unavailable:
		return s.Hide(fmt.Errorf("it cannot be reached: %s", answer.Message()))
	case codes.Unauthenticated, codes.PermissionDenied:
		return fmt.Errorf("it refuses the login: check --%s-user and the password", name)
	default:
		return s.Hide(fmt.Errorf("it answers %v: %s", answer.Code(), answer.Message()))
	}
}

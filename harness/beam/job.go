package beam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/quarry/quarry/harness/connect"
)

// run submits a pipeline and waits for it to end.
func (s *jobServer) run(ctx context.Context, title string, pipeline *pipepb.Pipeline) error {
	options := &structpb.Struct{Fields: map[string]*structpb.Value{"beam:option:job_name:v1": structpb.NewStringValue(title)}}
	for option, value := range s.options {
		options.Fields["beam:option:"+option+":v1"] = structpb.NewStringValue(value)
	}
	prepared, err := call(ctx, s, s.jobs.Prepare, &jobpb.PrepareJobRequest{Pipeline: pipeline, PipelineOptions: options, JobName: title})
	if err != nil {
		return cmp.Or(context.Cause(ctx), s.explain(err))
	}
	// Breaking off here could leave a job running whose id nobody knows.
	job, err := call(context.WithoutCancel(ctx), s, s.jobs.Run, &jobpb.RunJobRequest{PreparationId: prepared.GetPreparationId()})
	if err != nil {
		return s.explain(err)
	}
	id := job.GetJobId()
	ended, err := s.await(ctx, id)
	switch {
	case ctx.Err() != nil:
		if err = s.cancel(context.WithoutCancel(ctx), id); err != nil {
			err = fmt.Errorf("job %s may still be running, as cancelling it failed: %w", id, err)
			connect.Note(ctx, err.Error()) // a caller that has cancelled may not read the error
		}
		return errors.Join(context.Cause(ctx), err)
	case err != nil:
		return fmt.Errorf("%w; job %s may still be running", err, id)
	case ended.state == jobpb.JobState_DONE:
		return nil
	case ended.task != nil:
		return ended.task
	}
	return fmt.Errorf("%s: job %s ended as %v: %s", s.name, id, ended.state, cmp.Or(ended.message, "it gave no reason"))
}

// ending is a job's latest state, and what was said about a failure.
type ending struct {
	state   jobpb.JobState_Enum
	task    error
	message string
}

func isFinal(state jobpb.JobState_Enum) bool {
	return slices.Contains([]jobpb.JobState_Enum{
		jobpb.JobState_DONE, jobpb.JobState_FAILED, jobpb.JobState_CANCELLED, jobpb.JobState_DRAINED, jobpb.JobState_UPDATED,
	}, state)
}

// heartbeat is how often the server must show that it is there. A job itself may
// take any time.
const heartbeat = time.Second

// await waits until a job has ended. The stream of its messages tells of that at once,
// but proxies cut a stream that is quiet, so the state is also asked for.
func (s *jobServer) await(ctx context.Context, id string) (ending, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	heard := make(chan ending, 1)
	go func() { heard <- s.listen(ctx, id) }()
	for beats := time.Tick(heartbeat); ; {
		select {
		case ended := <-heard:
			if isFinal(ended.state) {
				return ended, nil
			}
		case <-beats:
		case <-ctx.Done():
		}
		switch state, err := s.state(ctx, id); {
		case state == jobpb.JobState_FAILED:
			return s.failure(ctx, id), nil
		case err != nil || isFinal(state):
			return ending{state: state}, err
		}
	}
}

// listen follows a job's messages until it has ended, or the stream has.
func (s *jobServer) listen(ctx context.Context, id string) (ended ending) {
	stream, err := s.jobs.GetMessageStream(ctx, &jobpb.JobMessagesRequest{JobId: id})
	// Prism gives the reason for a failure after the state.
	for err == nil && (!isFinal(ended.state) || ended.state == jobpb.JobState_FAILED && ended.message == "") {
		var news *jobpb.JobMessagesResponse
		if news, err = stream.Recv(); news.GetStateResponse() != nil {
			ended.state = news.GetStateResponse().GetState()
		}
		message := news.GetMessageResponse()
		ended.task = cmp.Or(ended.task, unmark(message.GetMessageText()))
		if message.GetImportance() == jobpb.JobMessage_JOB_MESSAGE_ERROR {
			ended.message, _, _ = strings.Cut(message.GetMessageText(), "\n\tat ") // without Java's stack
		}
	}
	return ended
}

// failure asks why a job has failed: a server repeats its messages to a new listener.
func (s *jobServer) failure(ctx context.Context, id string) ending {
	ctx, stop := context.WithTimeout(ctx, s.Timeout)
	defer stop()
	ended := s.listen(ctx, id)
	ended.state = jobpb.JobState_FAILED
	return ended
}

// state outlasts a broken connection, until the time-out.
func (s *jobServer) state(ctx context.Context, id string) (state jobpb.JobState_Enum, err error) {
	err = s.Persist(ctx, s.name, func(ctx context.Context) error {
		answer, err := s.jobs.GetState(ctx, &jobpb.GetJobStateRequest{JobId: id})
		switch state = answer.GetState(); status.Code(err) {
		case codes.OK:
			return nil
		case codes.DeadlineExceeded:
			return context.DeadlineExceeded
		case codes.Unavailable, codes.Internal, codes.Canceled: // the last two are how a reset stream may show
			return s.reason(err)
		}
		return connect.Final(s.reason(err))
	})
	return state, err
}

// cancel stops a job and waits for that, so that its files can be removed.
func (s *jobServer) cancel(ctx context.Context, id string) error {
	ctx, stop := context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("%s: it did not stop the job within %v", s.name, s.Timeout))
	defer stop()
	answer, err := s.jobs.Cancel(ctx, &jobpb.CancelJobRequest{JobId: id})
	if err != nil {
		return s.explain(err)
	}
	if !isFinal(answer.GetState()) {
		_, err = s.await(ctx, id)
	}
	return err
}

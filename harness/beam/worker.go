package beam

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/apache/beam/sdks/v2/go/container/tools"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/harness"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/grpcx"
	"github.com/spf13/pflag"
)

// A runner starts a worker with these variables set: the driver's build and its
// working folder. No other part of the driver's environment reaches a worker.
const (
	buildVariable  = "QUARRY_BEAM_DRIVER_BUILD"
	folderVariable = "QUARRY_BEAM_DRIVER_FOLDER"
)

// environment is Beam's process environment: the runner starts Program on each
// node. Nothing is uploaded, which for a program of this size would take seconds
// in every submission.
type environment struct{ Program, WorkingFolder string }

func (e environment) describe(ctx context.Context) (*pipepb.Environment, error) {
	payload, err := json.Marshal(map[string]any{
		"command": e.Program, "env": map[string]string{buildVariable: build(), folderVariable: e.WorkingFolder},
	})
	if err != nil {
		return nil, err
	}
	described, err := graphx.CreateEnvironment(ctx, graphx.URNEnvProcess, func(context.Context) string { return string(payload) })
	if err == nil {
		described.Dependencies = nil
	}
	return described, err
}

// build names the source that this program was built from, as far as it is known.
func build() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "unknown"
	}
	names := []string{info.Main.Path, info.Main.Version}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			names = append(names, setting.Value)
		}
	}
	return strings.Join(names, " ")
}

// otherBuild is set in a worker that is not the driver's program. Its tasks fail
// with it, which is how the driver comes to know.
var otherBuild error

// ServeIfWorker returns at once, unless a runner has started this process as a
// worker. Then it runs tasks until the runner is done, and ends the process.
func ServeIfWorker() {
	driver, isWorker := os.LookupEnv(buildVariable)
	if !isWorker {
		return
	}
	if driver != build() {
		otherBuild = fmt.Errorf("a worker runs %s, but the driver %s: install the same program on both", build(), driver)
	}
	// Relative paths then mean what they do to the driver. If the folder is not
	// shared, neither are they, and opening them says so.
	_ = os.Chdir(os.Getenv(folderVariable))
	if err := serve(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Beam worker:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(args []string) error {
	flags := pflag.NewFlagSet("worker", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	id, provision := flags.String("id", "", ""), flags.String("provision_endpoint", "", "")
	if err := flags.Parse(args); err != nil {
		return err
	}
	initialise()
	ctx := grpcx.WriteWorkerID(context.Background(), strings.Trim(*id, "'")) // Prism quotes it
	info, err := tools.ProvisionInfo(ctx, *provision)
	if err != nil {
		return err
	}
	return harness.MainWithOptions(ctx, info.GetLoggingEndpoint().GetUrl(), info.GetControlEndpoint().GetUrl(),
		harness.Options{RunnerCapabilities: info.GetRunnerCapabilities()})
}

// mark returns a task's error in a form that [unmark] can find in whatever a
// runner makes of it. The runner's own log gets the plain text too. That comes
// last, since it may quote a user's text that looks like a mark.
func mark(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("[quarry:%s] %w", base64.RawURLEncoding.EncodeToString([]byte(err.Error())), err)
}

var marked = regexp.MustCompile(`\[quarry:([\w-]*)\]`)

// unmark returns the task's error in a runner's message, or nil.
func unmark(message string) error {
	if match := marked.FindStringSubmatch(message); match != nil {
		if text, err := base64.RawURLEncoding.DecodeString(match[1]); err == nil {
			return errors.New(string(text))
		}
	}
	return nil
}

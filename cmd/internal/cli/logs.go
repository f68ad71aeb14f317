package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/quarry/quarry/data/accesslog"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/jobs/logs"
)

func init() { register(logsCommand) }

func logsCommand(con *console) *cobra.Command {
	var (
		flags   logFlags
		rejects string
		top     = 10
	)
	cmd := &cobra.Command{
		Use:   "logs FILE...",
		Short: "Summarise access logs",
		Long: `Summarise access logs: requests, hosts, bytes, statuses, the busiest hosts and
paths, and traffic over time.

Common, Combined, vhost, W3C (IIS, CloudFront), JSON, ELB, Envoy, HAProxy and S3
lines need no flag and can be mixed. Files can be compressed and named in any
order; - is standard input.`,
		Example: `  quarry logs /var/log/nginx/access.log*
  quarry logs access.log --json --plot traffic.svg
  quarry logs access.log --format '$time_iso8601|$remote_addr|$status|$request'`,
		Args: files(1, 0),
		RunE: func(cmd *cobra.Command, paths []string) error {
			reading, err := flags.config(paths)
			if err != nil {
				return err
			}
			var result *logs.Result
			run := func(rejects io.Writer) (err error) {
				con.progress("reading the logs")
				result, err = logs.Run(cmd.Context(), paths, logs.Config{Config: reading, Top: top, Rejects: rejects})
				if err != nil {
					return err
				}
				con.notes(result.Notes())
				return flags.reportPartial(con, result.Err(), result, result.String)
			}
			if rejects == "" {
				err = run(nil)
			} else {
				err = output.Write(rejects, run)
			}
			if err == nil {
				err = flags.write(outputs{plot: result.Plot})
			}
			if err != nil {
				return err
			}
			return flags.print(con, result, result.String)
		},
	}
	flags.addTo(cmd)
	countFlag(cmd, &top, "top", "list the `N` busiest hosts and paths")
	outputFlag(cmd, &rejects, "rejects", "write every rejected line, with its reason, to a CSV `FILE`")
	return cmd
}

// logFlags are the flags of the commands that read access logs.
type logFlags struct {
	shared
	logFormat    string
	forwardedFor bool
}

func (f *logFlags) addTo(cmd *cobra.Command) {
	f.add(cmd, "workers", "encoding", "json", "plot")
	f.addLogFormat(cmd)
}

func (f *logFlags) addLogFormat(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.logFormat, "format", "", "the server's LogFormat or log_format `LINE`, for a custom format")
	cmd.Flags().BoolVar(&f.forwardedFor, "forwarded-for", false, "take the client from a logged X-Forwarded-For header, for a site behind a proxy")
}

// reportPartial prints the result and returns readErr, if that is not nil. The command
// then fails, and writes no file.
func (f *logFlags) reportPartial(con *console, readErr error, result any, text func() string) error {
	if readErr == nil {
		return nil
	}
	return errors.Join(f.print(con, result, text), readErr)
}

// config checks the flags and says how to read the logs at paths.
func (f *logFlags) config(paths []string) (accesslog.Config, error) {
	cfg := accesslog.Config{Options: f.options(), Format: f.logFormat, ForwardedFor: f.forwardedFor, Encoding: f.encoding, ContinueOnError: true}
	if _, err := accesslog.NewParser(cfg); err != nil {
		return cfg, misuseError{err}
	}
	return cfg, f.check(paths...)
}

package beam

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/quarry/quarry/harness/servertest"
)

func TestMain(m *testing.M) {
	ServeIfWorker()
	// No SDK may look for credentials, here or in a process that a test starts.
	for variable, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "the-stores-secret", "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "QUARRY_BEAM_PASSWORD": "",
		"GCE_METADATA_HOST": "127.0.0.1:1", "STORAGE_EMULATOR_HOST": "127.0.0.1:1",
	} {
		os.Setenv(variable, value)
	}
	os.Exit(m.Run())
}

// runner is a job server that has been started.
type runner struct {
	*servertest.Process
	address string
	options map[string]string
}

func startPrism(t testing.TB) runner {
	port := servertest.Port(t)
	args := []string{servertest.Tool(t, "prism"), "-job_port", strconv.Itoa(port), "-serve_http=false"}
	return runner{Process: servertest.Start(t, servertest.Command{Args: args, Ready: servertest.Listening(port)}), address: servertest.Address(port)}
}

// startSpark starts Spark on two cores. It tries a task three times, as a cluster would.
func startSpark(t testing.TB) runner {
	return startJava(t, "spark", "org.apache.beam.runners.spark.SparkJobServerDriver", "--spark-master-url=local[2,3]")
}

func startFlink(t testing.TB) runner {
	r := startJava(t, "flink", "org.apache.beam.runners.flink.FlinkJobServerDriver", "--flink-master=[local]")
	r.options = map[string]string{"parallelism": "2"}
	return r
}

func startJava(t testing.TB, jars, class, master string) runner {
	jars = filepath.Join(servertest.Tool(t, "jars/"+jars), "*")
	interfaces, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }) {
		t.Skip("this server listens on every interface, so it needs a network with only loopback: run make test-beam on Linux")
	}
	port, dir := servertest.Port(t), t.TempDir()
	args := []string{
		"java", "-cp", jars, "-Xmx2g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Djava.io.tmpdir=" + dir,
		"-Dspark.ui.enabled=false", "-Dspark.driver.host=" + servertest.Host,
	}
	for _, opened := range []string{"java.lang", "java.lang.invoke", "java.nio", "java.util", "java.net", "sun.nio.ch"} {
		args = append(args, "--add-opens=java.base/"+opened+"=ALL-UNNAMED")
	}
	args = append(args, class, master, "--job-host="+servertest.Host, fmt.Sprint("--job-port=", port), "--artifact-port=0", "--expansion-port=-1")
	command := servertest.Command{Args: args, Dir: dir, Env: []string{"SPARK_LOCAL_IP=" + servertest.Host}, Ready: servertest.Listening(port)}
	return runner{Process: servertest.Start(t, command), address: servertest.Address(port)}
}

// open returns an engine, and checks at the test's end that it leaves no file.
func (r runner) open(t testing.TB, cfg Config) *Engine {
	t.Helper()
	cfg.Address, cfg.Runner, cfg.Dir = r.address, r.options, t.TempDir()
	e, err := Open(context.Background(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		err := e.Close()
		if left, _ := os.ReadDir(cfg.Dir); err != nil || len(left) > 0 {
			t.Errorf("closing left %v: %v", left, err)
		}
	})
	return e
}

// flags returns the flags of quarry-beam for this runner.
func (r runner) flags(dir string) []string {
	flags := []string{"--beam", r.address, "--beam-dir", dir}
	for option, value := range r.options {
		flags = append(flags, "--beam-option", option+"="+value)
	}
	return flags
}

// command returns quarry or quarry-beam as a process of its own, to be run in dir.
func command(t testing.TB, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), servertest.Tool(t, program), args...)
	cmd.Dir = dir
	return cmd
}

// outcome runs a command, and returns its exit status and what it printed.
func outcome(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return fmt.Sprintf("status %d\n%s%s", cmd.ProcessState.ExitCode(), strings.ReplaceAll(stderr.String(), "quarry-beam", "quarry"), &stdout)
}

//go:build linux

package cli

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/quarry/quarry/harness/servertest"
)

// The servers here are stand-ins in this process. "make test-engines" runs real ones.

// fakeTopic returns a broker and the URL of its topic, which has each message in a batch
// of its own.
func fakeTopic(t *testing.T, messages ...string) (*kfake.Cluster, string) {
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "points"))
	mustDo(t, err)
	t.Cleanup(broker.Close)
	client, err := kgo.NewClient(kgo.SeedBrokers(broker.ListenAddrs()...), kgo.DefaultProduceTopic("points"), kgo.ProducerLinger(0))
	mustDo(t, err)
	defer client.Close()
	for _, message := range messages {
		mustDo(t, client.ProduceSync(t.Context(), kgo.StringRecord(message)).FirstErr())
	}
	return broker, "kafka://" + broker.ListenAddrs()[0] + "/points"
}

// onFetch has the broker call do before it answers each fetch.
func onFetch(broker *kfake.Cluster, do func(*kmsg.FetchRequestTopicPartition)) {
	broker.ControlKey(int16(kmsg.Fetch), func(request kmsg.Request) (kmsg.Response, error, bool) {
		broker.KeepControl()
		do(&request.(*kmsg.FetchRequest).Topics[0].Partitions[0])
		return nil, nil, false
	})
}

// babbler returns the address of a server that says one thing to whatever it is sent.
func babbler(t *testing.T, says string) string {
	listener, err := net.Listen("tcp", servertest.Address(0))
	mustDo(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				for heard := make([]byte, 1<<16); ; fmt.Fprint(conn, says) {
					if _, err := conn.Read(heard); err != nil {
						return
					}
				}
			}()
		}
	}()
	return listener.Addr().String()
}

func interruptOn(event <-chan struct{}) func(*exec.Cmd) {
	return func(shell *exec.Cmd) {
		<-event
		_ = shell.Process.Signal(os.Interrupt) // the outcome shows whether it landed
	}
}

var goodMessages = strings.Split(strings.TrimSpace(goodTable), "\n")

const topicOutputs = " --checkpoint state --save model --plot plot.svg"

func TestBadTopics(t *testing.T) {
	_, good := fakeTopic(t, goodMessages...)
	topicOf := func(messages ...string) string {
		_, url := fakeTopic(t, messages...)
		return url + " --drain"
	}
	closed, web := servertest.Address(servertest.Port(t)), babbler(t, "HTTP/1.1 400 Bad Request\r\n\r\n")
	const soon, redisSoon = " --kafka-timeout 2s", " --redis-timeout 2s"
	for name, c := range map[string]struct{ args, message string }{
		"no broker":            {"kafka://" + closed + "/points" + soon, "quarry: Kafka at " + closed + ", topic points: gave up after 2s"},
		"a silent broker":      {"kafka://" + babbler(t, "") + "/points" + soon, "quarry: Kafka at .*gave up after 2s"},
		"no Kafka":             {"kafka://" + web + "/points" + soon, "quarry: Kafka at " + web},
		"no topic":             {good + "2" + soon, "quarry: Kafka at .*topic points2: gave up"},
		"no query topic":       {good + " --query-topic asks" + soon, "quarry: Kafka at .*: gave up"},
		"no messages":          {topicOf(), "has no messages"},
		"empty messages":       {topicOf("", " ", "\n"), "only empty ones"},
		"binary messages":      {topicOf("\x00\x00\x00\x00\x07\x02", "\xff\xfe", "\x00\x01"), "neither JSON nor one line"},
		"no numbers":           {topicOf(`{"a":"x"}`, `{"a":"y"}`, `{"a":"z"}`), "quarry: topic points"},
		"no Redis":             {good + " --redis " + closed + redisSoon, "quarry: Redis at " + closed + ": gave up after 2s"},
		"not Redis":            {good + " --redis " + web + redisSoon, "quarry: Redis at " + web},
		"a Redis of no words":  {good + " --redis " + babbler(t, "*0\r\n"), "quarry: Redis at .*not that of Redis"},
		"a Redis that repeats": {good + " --redis " + babbler(t, "-WRONGPASS hunter2\r\n"), `quarry: Redis at .*WRONGPASS \[hidden\]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newFolder(t, nil).run(t, "QUARRY_REDIS_PASSWORD=hunter2 quarry stream "+c.args+topicOutputs).expectRefusal(t, exitFailed, c.message)
		})
	}
}

// Each fetch brings one message, as at the end of a log's segment.
func TestBadMessagesAreCountedAndChangeNothing(t *testing.T) {
	messages := append(make([]string, 70), goodMessages...)
	broker, url := fakeTopic(t, append(messages, "\x1b[2J", "1,2,a\n3,4,b", "NaN,1,a", "1e308,1,a", "1", `{"width":1}`, "\xff")...)
	onFetch(broker, func(wanted *kmsg.FetchRequestTopicPartition) { wanted.PartitionMaxBytes = 1 })
	f := newFolder(t, nil)
	got, want := f.run(t, "quarry stream --drain "+url), f.run(t, "quarry stream good.csv")
	if got.status != 0 || strings.Contains(got.stderr, "\x1b") || strings.Replace(got.stdout, "; 78 rows left out", "", 1) != want.stdout {
		t.Errorf("%v\nbut %v", got, want)
	}
}

func TestAnInterruptedTopicResumes(t *testing.T) {
	for flag, status := range map[string]int{"": exitDone, "--drain": exitFailed} {
		broker, url := fakeTopic(t, goodMessages...)
		f, midway, passes := newFolder(t, nil), make(chan struct{}), 0
		onFetch(broker, func(wanted *kmsg.FetchRequestTopicPartition) {
			if wanted.PartitionMaxBytes = 1; wanted.FetchOffset == 30 {
				if passes++; passes == 2 { // the first pass was for the columns
					close(midway)
					broker.SleepControl(func() { <-t.Context().Done() })
				}
			}
		})
		if o := f.run(t, "exec quarry stream --window 20 --checkpoint state "+url+" "+flag, interruptOn(midway)); o.status != status || !strings.Contains(o.stdout, "29 rows") {
			t.Error(o)
		}
		got, want := f.run(t, "quarry stream --checkpoint state --drain --json "+url+" | grep -A99 '\"details'"), f.run(t, "quarry stream --window 20 --json good.csv | grep -A99 '\"details'")
		if before, _, _ := strings.Cut(want.stdout, `"changes"`); before == "" || !strings.HasPrefix(got.stdout, before) {
			t.Errorf("%v\nbut %v", got, want)
		}
	}
}

func TestAnInterruptWhileATopicIsEmpty(t *testing.T) {
	broker, url := fakeTopic(t)
	asked := make(chan struct{})
	tell := sync.OnceFunc(func() { close(asked) })
	onFetch(broker, func(*kmsg.FetchRequestTopicPartition) { tell() })
	newFolder(t, nil).run(t, "exec quarry stream "+url+topicOutputs, interruptOn(asked)).expectRefusal(t, exitFailed, "quarry: interrupted")
}

// fakeGateway returns the address of a gateway that has Quarry's table, and leaves the
// reading and writing of cells to a handler.
func fakeGateway(t *testing.T, cells http.HandlerFunc) string {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("Content-Type", r.Header.Get("Accept")); strings.HasSuffix(r.URL.Path, "/schema") {
			fmt.Fprint(w, `{"QUARRY_FORMAT": "1", "ColumnSchema": [{"name": "v", "VERSIONS": "2147483647", "TTL": "2147483647"}]}`)
		} else {
			cells(w, r)
		}
	}))
	t.Cleanup(gateway.Close)
	return gateway.URL
}

const onHBase = "quarry knn --train good.csv --test good.csv --labels labels --save model --hbase "

func TestBadStores(t *testing.T) {
	answer := func(status int, body string) string {
		return fakeGateway(t, func(w http.ResponseWriter, _ *http.Request) {
			if status != http.StatusOK {
				w.Header().Set("Content-Type", "text/plain")
			}
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
	}
	const named = `HBase table quarry_knn at http://127.0.0.1:\d+: `
	for name, c := range map[string]struct{ args, message string }{
		"down":         {servertest.Address(servertest.Port(t)), named + ".*refused"},
		"silent":       {babbler(t, "") + " --hbase-timeout 1s", named + "it does not answer within 1s"},
		"no HTTP":      {babbler(t, "\x00\x01\x1b[2J\r\n"), named + "[^\x1b]*$"},
		"another site": {babbler(t, "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"), named + ".*is this the address of the REST gateway"},
		"unavailable":  {answer(http.StatusServiceUnavailable, "no region") + " --hbase-timeout 3s", "trying for up to 3s\n.*" + named + "gave up after 3s"},
		"refusing":     {answer(http.StatusForbidden, "AccessDeniedException for rest@REALM"), named + "it answers 403 Forbidden: AccessDeniedException for rest@REALM"},
		"rubbish":      {answer(http.StatusOK, "\xff\xff<html>"), named + "its answer is not that of HBase's REST gateway"},
		"forgetful":    {answer(http.StatusOK, ""), "the store holds 0 rows under key"},
	} {
		for _, method := range []string{"hash", "paper"} {
			t.Run(name+" "+method, func(t *testing.T) {
				t.Parallel()
				newFolder(t, map[string]string{"labels": "old\n"}).run(t, onHBase+c.args+" --method "+method).expectRefusal(t, exitFailed, c.message)
			})
		}
	}
}

func TestAnInterruptWhileAStoreIsSilent(t *testing.T) {
	asked := make(chan struct{})
	tell := sync.OnceFunc(func() { close(asked) })
	address := fakeGateway(t, func(_ http.ResponseWriter, r *http.Request) { tell(); <-r.Context().Done() })
	newFolder(t, nil).run(t, "exec "+onHBase+address+" --method hash --hbase-timeout 1h", interruptOn(asked)).expectRefusal(t, exitFailed, "quarry: interrupted")
}

package connect_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quarry/quarry/harness/connect"
	"github.com/quarry/quarry/harness/servertest"
)

const password = "hunter2"

func ExampleSecret() {
	options := connect.Options{User: "ada", Password: connect.NewSecret("hunter2")}
	fmt.Println(options.User, options.Password)
	// Output: ada [hidden]
}

func TestSecretNeverPrints(t *testing.T) {
	options := connect.Options{Password: connect.NewSecret(password)}
	var all strings.Builder
	for _, value := range []any{options, &options, options.Password, struct{ private connect.Options }{options}} {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
			fmt.Fprintf(&all, verb, value)
		}
		if err := json.NewEncoder(&all).Encode(value); err != nil {
			t.Fatal(err)
		}
		slog.New(slog.NewTextHandler(&all, nil)).Info("", "value", value)
	}
	if strings.Contains(all.String(), password) {
		t.Error(all.String())
	}
}

func TestPasswordInAddress(t *testing.T) {
	for _, address := range []string{"redis://:hunter2@h", "redis://u:a/b@c#hunter2 x@h:1/0", "kafka:/u:hunter2@h/t", "redis://h?db=1&Password=hunter2"} {
		if err := connect.CheckAddress("redis", address); err == nil || strings.Contains(err.Error(), password) {
			t.Errorf("%s gave %v", address, err)
		}
		if text := connect.Redact(fmt.Sprintf("cannot open %q", address)); strings.Contains(text, password) {
			t.Error(text)
		}
	}
	if plain := "redis://h:6379/1"; connect.CheckAddress("redis", plain) != nil || connect.Redact(plain) != plain {
		t.Error("an address with no password is refused")
	}
}

func TestRedactHidesOnlySecrets(t *testing.T) {
	for text, want := range map[string]string{
		"https://hunter2@host/a.csv: no such file":              "https://[hidden]@host/a.csv: no such file",
		"https://host/a.csv?v=1&X-Amz-Signature=hunter2 is not": "https://host/a.csv?v=1&X-Amz-Signature=[hidden] is not",
		"http://host:80 and redis://u:12@host:1":                "http://host:80 and redis://[hidden]@host:1",
		"at http://gateway:8080: 403 for rest@REALM":            "",
		"at https://[::1]:8443/knox/hbase: Call@4e25154f":       "",
		"kafka://a:9092,b:9092/t has ada@example.org":           "",
	} {
		if got := connect.Redact(text); got != cmp.Or(want, text) {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("open ", "ada", "a/b@c# ", ": no such file")
	f.Add("http://h:1 ", "", "12/", "@")
	user, port := regexp.MustCompile(`^[\w.-]*$`), regexp.MustCompile(`^\d.*\s`)
	f.Fuzz(func(t *testing.T, before, name, start, after string) {
		// A password that starts with digits and has a space may pass for a port and the next word.
		if !user.MatchString(name) || port.MatchString(start) || strings.Contains(start, "\n") || strings.Contains(before+name+start+after, password) {
			return
		}
		for _, url := range []string{"redis://" + name + ":" + start + password + "@host:1/0", "https://host/file?token=" + password} {
			if got := connect.Redact(before + " " + url + after); strings.Contains(got, password) {
				t.Errorf("%q became %q", before+" "+url+after, got)
			}
		}
	})
}

func TestPersist(t *testing.T) {
	settings := connect.Settings{User: "ada", Password: connect.NewSecret(password), Timeout: 30 * time.Second}
	echo := fmt.Errorf("no entry for %s or %s", password, settings.Basic())
	const censored = "no entry for [hidden] or [hidden]"
	for _, c := range []struct {
		try         func(context.Context) error
		took, noted time.Duration
		want, why   string
	}{
		{func(context.Context) error { return nil }, 0, 0, "<nil>", ""},
		{func(context.Context) error { return connect.Final(echo) }, 0, 0, "Here: " + censored, ""},
		{func(context.Context) error { return echo }, 30 * time.Second, 775 * time.Millisecond, "Here: gave up after 30s: " + censored, censored},
		{func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, 30 * time.Second, 10 * time.Second, "Here: gave up after 30s: it does not answer", "it does not answer"},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, notes, want := time.Now(), make(chan string, 9), ""
			err := settings.Persist(connect.WithNotes(t.Context(), func(note string) { notes <- fmt.Sprint(time.Since(start), " ", note) }), "Here", c.try)
			if notes <- ""; c.why != "" {
				want = fmt.Sprintf("%v Here: %s; trying for up to 30s", c.noted, c.why)
			}
			if note := <-notes; fmt.Sprint(err) != c.want || time.Since(start) != c.took || note != want || len(notes) > 1 {
				t.Errorf("got %v after %v, and the note %q", err, time.Since(start), note)
			}
		})
	}
}

func TestLoad(t *testing.T) {
	t.Setenv("QUARRY_REDIS_PASSWORD", "from the environment")
	file := filepath.Join(t.TempDir(), "password")
	if err := os.WriteFile(file, []byte("\ufeff from a file \r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, options := range map[string]connect.Options{
		"from the environment": {}, " from a file ": {PasswordFile: file}, "given": {PasswordFile: file, Password: connect.NewSecret("given")},
	} {
		if s, err := options.Load("redis"); err != nil || s.Password.Reveal() != want || s.TLS != nil || s.Timeout != connect.DefaultTimeout {
			t.Errorf("want %q, got %q, %v", want, s.Password.Reveal(), err)
		}
	}
	cert, key := servertest.Certificate(t)
	if s, err := (connect.Options{CAFile: cert, CertFile: cert, KeyFile: key}).Load("redis"); err != nil || s.TLS.RootCAs == nil || len(s.TLS.Certificates) != 1 {
		t.Error(s, err)
	}
	for _, bad := range []connect.Options{{PasswordFile: password}, {CAFile: key}, {CertFile: cert}, {KeyFile: key}, {Timeout: -1}} {
		if _, err := bad.Load("redis"); err == nil || !strings.Contains(err.Error(), "--redis-") || strings.Contains(err.Error(), password) {
			t.Errorf("%+v gave %v", bad, err)
		}
	}
}

package hbase

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/quarry/quarry/harness/connect"
)

// gateway makes requests about one table.
type gateway struct {
	connect.Settings
	client *http.Client
	// table is the table's URL, and name is how errors speak of it.
	table, name string
}

// tableName is HBase's rule, for ASCII.
var tableName = regexp.MustCompile(`^(\w+:)?\w[\w.-]*$`)

// idleConnections is enough for each worker of a large machine to keep its own.
const idleConnections = 128

func newGateway(cfg Config) (*gateway, error) {
	address, err := parseAddress(cfg)
	if err != nil {
		return nil, err
	}
	if !tableName.MatchString(cfg.Table) {
		return nil, fmt.Errorf("%q is no name for an HBase table: use letters, digits, _, - and ., after an optional namespace and a colon", cfg.Table)
	}
	g := &gateway{name: fmt.Sprintf("HBase table %s at %s", cfg.Table, address)}
	if g.Settings, err = cfg.Load(Name); err != nil {
		return nil, err
	}
	local := address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
	switch {
	case g.User == "" && (cfg.PasswordFile != "" || cfg.Password.Reveal() != ""):
		return nil, g.named(fmt.Errorf("a password needs --%s-user", Name))
	case g.User != "" && address.Scheme == "http" && !local:
		return nil, g.named(errors.New("the password would cross the network in the clear: use https"))
	}
	// With its namespace, a table called "version" or "namespaces" is not taken for those pages.
	if !strings.Contains(cfg.Table, ":") {
		cfg.Table = "default:" + cfg.Table
	}
	g.table = address.JoinPath(cfg.Table).String()
	g.client = &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: g.TLS, DisableCompression: true,
			MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: 20 * time.Second, // the gateway waits 30
		},
		// A redirect can turn a write into a read, which would seem to succeed.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return g, nil
}

func parseAddress(cfg Config) (*url.URL, error) {
	if err := connect.CheckAddress(Name, cfg.Address); err != nil {
		return nil, err
	}
	secure := cfg.TLS || cfg.CAFile != "" || cfg.CertFile != "" || cfg.KeyFile != ""
	text := cfg.Address
	switch {
	case strings.Contains(text, "://"):
	case secure:
		text = "https://" + text
	default:
		text = "http://" + text
	}
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Hostname() == "" || address.Fragment != "" || address.Scheme != "http" && address.Scheme != "https":
		return nil, fmt.Errorf("%q is no address of HBase's REST gateway: give host:port, or a URL such as https://host:8080", cfg.Address)
	case secure && address.Scheme == "http":
		return nil, fmt.Errorf("TLS is asked for, but the address of HBase is %s: use https", address)
	}
	return address, nil
}

func (g *gateway) named(err error) error { return fmt.Errorf("%s: %w", g.name, err) }

// The media types.
const (
	protobuf = "application/x-protobuf"
	jsonType = "application/json"
)

// request has a path below the table's, and one media type for its body and its answer.
// Only a read has an answer.
type request struct {
	method, path, media string
	body                []byte
}

// refusal is an answer other than success.
type refusal struct {
	status int
	reason string
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("it answers %d %s: %s", r.status, http.StatusText(r.status), r.reason), ": ")
}

func refusedWith(err error, statuses ...int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains(statuses, r.status)
}

var errNoGateway = errors.New("its answer is not that of HBase's REST gateway: check the address, and any proxy on the way")

// ask makes a request once, within the time-out.
func (g *gateway) ask(ctx context.Context, r request) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, g.Timeout, fmt.Errorf("it does not answer within %v", g.Timeout))
	defer cancel()
	return g.send(ctx, r)
}

// persist repeats a request, which must be safe to repeat, while the gateway is out
// of reach or says that HBase is, until the time-out. Its error names the table.
func (g *gateway) persist(ctx context.Context, r request) (body []byte, err error) {
	err = g.Persist(ctx, g.name, func(ctx context.Context) error {
		body, err = g.send(ctx, r)
		_, refused := errors.AsType[*refusal](err)
		passing := refusedWith(err, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout)
		if refused && !passing || errors.Is(err, errNoGateway) {
			return connect.Final(err)
		}
		return err
	})
	return body, err
}

func (g *gateway) send(ctx context.Context, r request) ([]byte, error) {
	out, err := http.NewRequestWithContext(ctx, r.method, g.table+"/"+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	out.Header.Set("Accept", r.media)
	if r.body != nil {
		out.Header.Set("Content-Type", r.media)
	}
	if g.User != "" {
		out.SetBasicAuth(g.User, g.Password.Reveal())
	}
	in, err := g.client.Do(out)
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL, which holds every key
	}
	defer in.Body.Close()
	succeeded := in.StatusCode == http.StatusOK || in.StatusCode == http.StatusCreated
	expected := r.method == http.MethodGet && strings.HasPrefix(in.Header.Get("Content-Type"), r.media)
	limit := int64(1 << 20) // for a schema or an error
	if succeeded && expected && r.media == protobuf {
		limit = math.MaxInt32 // protobuf's own
	}
	body, err := io.ReadAll(io.LimitReader(in.Body, limit))
	switch {
	case err != nil:
		return nil, err
	case in.StatusCode == http.StatusNotFound && r.method == http.MethodGet && bytes.HasPrefix(body, []byte("No rows found")):
		return nil, nil // a wrong path also gives 404, and must not pass for absent rows
	case !succeeded:
		return nil, &refusal{in.StatusCode, g.reason(in, body)}
	case !expected && (len(body) > 0 || r.method == http.MethodGet): // such as a proxy's login page
		return nil, errNoGateway
	}
	return body, nil
}

// reason quotes the gateway's own summary and exception, which are plain text.
func (g *gateway) reason(in *http.Response, body []byte) string {
	switch plain := strings.HasPrefix(in.Header.Get("Content-Type"), "text/plain"); {
	case in.StatusCode == http.StatusUnauthorized && strings.HasPrefix(in.Header.Get("WWW-Authenticate"), "Negotiate"):
		return "it asks for Kerberos, which is not supported: go through a proxy that takes a password, such as Apache Knox"
	case in.StatusCode == http.StatusUnauthorized:
		return fmt.Sprintf("check --%s-user and the password", Name)
	case !plain && in.StatusCode == http.StatusNotFound:
		return "is this the address of the REST gateway?"
	case !plain:
		return ""
	}
	summary, _, _ := strings.Cut(g.Hide(errors.New(string(body))).Error(), "\tat ") // a Java stack follows
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(summary), " "))
}

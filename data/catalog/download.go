package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/quarry/quarry/data/output"
)

// download fetches f and stores it in the cache, whole and checked or not at all.
func (c Catalog) download(ctx context.Context, f file) (content, error) {
	if c.Offline {
		return content{}, errors.New("downloads are off (QUARRY_OFFLINE)")
	}
	if c.Cache == "" {
		return content{}, errors.New("there is no cache folder to download it into")
	}
	e := f.editions[0]
	data, err := c.get(ctx, f.url, e)
	if err != nil {
		return content{}, fmt.Errorf("the download from %s failed: %w", f.url, err)
	}
	path := filepath.Join(c.Cache, filepath.FromSlash(e.name))
	if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
		err = output.WriteBytes(path, data)
	}
	if err != nil {
		return content{}, fmt.Errorf("the download could not be stored: %w", err)
	}
	return content{path, e.sha256, data}, nil
}

const (
	// longestConnect ends the wait on a network that drops every packet.
	longestConnect = 8 * time.Second
	// longestDownload ends a transfer that trickles without ever stalling.
	longestDownload = 30 * time.Minute
	// retryAfter is how long the loaders leave a silent host alone.
	retryAfter = 10 * time.Minute
)

var (
	errSilent = errors.New("nothing arrived in time")
	// silentHosts holds the time at which each host last failed to answer, so
	// that a run waits once for a publisher, and not once for each of its sets.
	silentHosts sync.Map
)

func (c Catalog) get(ctx context.Context, url string, e edition) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(min(c.Timeout, longestConnect), func() { cancel(errSilent) })
	defer stall.Stop()
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { stall.Reset(c.Timeout) }}

	request, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	if since, ok := silentHosts.Load(request.Host); ok && !c.insist && time.Since(since.(time.Time)) < retryAfter {
		return nil, errSilent
	}
	client := http.Client{Timeout: longestDownload}
	response, err := client.Do(request) //nolint:bodyclose // closed below
	if err != nil {
		if errors.Is(context.Cause(ctx), errSilent) {
			silentHosts.Store(request.Host, time.Now())
		}
		return nil, cmp.Or(context.Cause(ctx), errors.Unwrap(err)) // the wrapper repeats the URL
	}
	defer response.Body.Close()
	silentHosts.Delete(request.Host)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	var received int64
	data, err := e.read(io.TeeReader(response.Body, byteCounter(func(n int) {
		stall.Reset(c.Timeout)
		if received += int64(n); c.Progress != nil {
			c.Progress(e.name, received, response.ContentLength)
		}
	})))
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return data, nil
}

// byteCounter is a writer that reports the size of each write.
type byteCounter func(n int)

func (count byteCounter) Write(p []byte) (int, error) {
	count(len(p))
	return len(p), nil
}

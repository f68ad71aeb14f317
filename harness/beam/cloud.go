package beam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"gocloud.dev/blob"
	"golang.org/x/sync/errgroup"

	"github.com/quarry/quarry/data/objects"
	"github.com/quarry/quarry/harness/connect"
)

func init() {
	store := &cloud{idleTimeout: connect.DefaultTimeout}
	for scheme := range bucketOpeners {
		objects.Register(scheme, store)
	}
}

// cloud is an [objects.Store] for S3 and Cloud Storage; Beam's own file systems
// cannot read a range. Each process finds its credentials as the provider's SDK
// does, so none passes through a job server.
type cloud struct {
	// idleTimeout is how long a request may make no progress.
	idleTimeout time.Duration

	mu      sync.Mutex
	buckets map[string]*blob.Bucket // by URL
}

// request is work on one object, which is cancelled if the store does not respond.
type request struct {
	ctx         context.Context
	cancel      context.CancelCauseFunc
	idleTimeout time.Duration
	bucketURL   string
	bucket      *blob.Bucket
	key         string
}

func (c *cloud) begin(ctx context.Context, path string) (*request, error) {
	scheme, rest, _ := strings.Cut(path, "://")
	name, key, _ := strings.Cut(rest, "/")
	if strings.ContainsAny(name, "@?:") {
		return nil, errors.New("a bucket's name must hold no user, password or query: its credentials come from the environment")
	}
	r := &request{idleTimeout: c.idleTimeout, bucketURL: scheme + "://" + name, key: key}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.bucket = c.buckets[r.bucketURL]; r.bucket != nil {
		return r, nil
	}
	err := r.do(func() (err error) {
		r.bucket, err = bucketOpeners[scheme](r.ctx, name)
		return err
	})
	if err != nil {
		r.end()
		return nil, err
	}
	if c.buckets == nil {
		c.buckets = map[string]*blob.Bucket{}
	}
	c.buckets[r.bucketURL] = r.bucket
	return r, nil
}

func (r *request) end() { r.cancel(nil) }

// do runs one step under the idle timeout, and explains its error.
func (r *request) do(step func() error) error {
	timer := time.AfterFunc(r.idleTimeout, func() {
		r.cancel(fmt.Errorf("%s did not answer within %v", r.bucketURL, r.idleTimeout))
	})
	defer timer.Stop()
	err := step()
	if err == nil || err == io.EOF { //nolint:errorlint // a reader's end is bare
		return err
	}
	return cmp.Or(context.Cause(r.ctx), explainStoreError(r.bucketURL, err))
}

// Size returns the number of bytes that Read serves. That is the stored size, unless
// the server decompresses the object although it is asked not to.
func (c *cloud) Size(ctx context.Context, path string) (int64, error) {
	r, err := c.begin(ctx, path)
	if err != nil {
		return 0, err
	}
	defer r.end()
	var attributes *blob.Attributes
	err = r.do(func() (err error) {
		attributes, err = r.bucket.Attributes(r.ctx, r.key)
		return err
	})
	if err != nil {
		return 0, err
	}
	if attributes.ContentEncoding != "gzip" {
		return attributes.Size, nil
	}
	body, response, err := r.openRange(0, -1)
	if err != nil {
		return 0, err
	}
	defer body.Close()
	if response.decompressed {
		return io.Copy(io.Discard, body)
	}
	return attributes.Size, nil
}

func (c *cloud) Read(ctx context.Context, path string, offset, length int64) (io.ReadCloser, error) {
	r, err := c.begin(ctx, path)
	if err != nil {
		return nil, err
	}
	body, response, err := r.openRange(offset, length)
	if err != nil {
		r.end()
		return nil, err
	}
	switch {
	case response.decompressed: // The response is the whole content, whatever the range.
		if _, err = io.CopyN(io.Discard, body, offset); errors.Is(err, io.EOF) {
			err = fmt.Errorf("the decompressed object ends before offset %d", offset)
		}
	case response.offset != offset:
		err = fmt.Errorf("%s returned bytes from offset %d, expected offset %d", r.bucketURL, response.offset, offset)
	}
	if err != nil {
		body.Close()
		return nil, err
	}
	switch {
	case response.decompressed && length >= 0:
		return objects.ExpectLength(readCloser{io.LimitReader(body, length), body}, length), nil
	case length >= 0:
		return objects.ExpectLength(body, length), nil
	case !response.decompressed && response.objectSize > 0:
		return objects.ExpectLength(body, response.objectSize-offset), nil
	}
	return body, nil
}

// openRange requests a range of the stored bytes. Closing the body ends the request.
func (r *request) openRange(offset, length int64) (io.ReadCloser, rangeResponse, error) {
	var body *blob.Reader
	err := r.do(func() (err error) {
		body, err = r.bucket.NewRangeReader(r.ctx, r.key, offset, length, &blob.ReaderOptions{BeforeRead: disableTranscoding})
		return err
	})
	if err != nil {
		return nil, rangeResponse{}, err
	}
	return download{r, body}, describeResponse(body), nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

type download struct {
	*request
	body io.ReadCloser
}

func (d download) Read(p []byte) (n int, err error) {
	err = d.do(func() error {
		n, err = d.body.Read(p)
		return err
	})
	return n, err
}

func (d download) Close() error {
	defer d.end()
	return d.body.Close()
}

func (c *cloud) Write(ctx context.Context, path string, write func(io.Writer) error) error {
	r, err := c.begin(ctx, path)
	if err != nil {
		return err
	}
	defer r.end()
	w, err := r.bucket.NewWriter(r.ctx, r.key, &blob.WriterOptions{ContentType: "application/octet-stream"})
	if err != nil {
		return err
	}
	if err = write(upload{r, w}); err != nil {
		r.end() // so that closing abandons the object
	}
	if err = cmp.Or(err, r.do(w.Close)); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

type upload struct {
	*request
	body io.Writer
}

// Write resets the idle timeout after each MiB.
func (u upload) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		err = u.do(func() error {
			n, err := u.body.Write(p[written:min(len(p), written+1<<20)])
			written += n
			return err
		})
	}
	return written, err
}

// removeAll deletes the objects whose paths start with prefix.
func (c *cloud) removeAll(ctx context.Context, prefix string) error {
	r, err := c.begin(ctx, prefix)
	if err != nil {
		return err
	}
	defer r.end()
	var deletions errgroup.Group
	deletions.SetLimit(fetchedAtOnce)
	for list := r.bucket.List(&blob.ListOptions{Prefix: r.key}); err == nil; {
		var object *blob.ListObject
		err = r.do(func() (err error) {
			object, err = list.Next(r.ctx)
			return err
		})
		if err == nil {
			deletions.Go(func() error { return r.do(func() error { return r.bucket.Delete(r.ctx, object.Key) }) })
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return cmp.Or(deletions.Wait(), err)
}

package beam

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/quarry/quarry/data/objects"
	"github.com/quarry/quarry/harness/jobs/logs"
)

// newStore returns a store with no open bucket, and registers it for both schemes.
func newStore() *cloud {
	store := &cloud{idleTimeout: time.Minute}
	for scheme := range bucketOpeners {
		objects.Register(scheme, store)
	}
	return store
}

// serveBoth makes handler the S3 and the Cloud Storage server. Metadata requests of
// Cloud Storage get the given size and encoding.
func serveBoth(t *testing.T, size int, encoding string, handler http.HandlerFunc) *cloud {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if size > 0 && strings.HasPrefix(r.URL.Path, "/storage/v1/") {
			fmt.Fprintf(w, `{"size":"%d","contentEncoding":%q}`, size, encoding)
			return
		}
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("STORAGE_EMULATOR_HOST", strings.TrimPrefix(server.URL, "http://"))
	return newStore()
}

func readRange(t *testing.T, store *cloud, path string, offset, length int64) (string, error) {
	body, err := store.Read(t.Context(), path, offset, length)
	if err != nil {
		return "", err
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	return string(content), err
}

func TestObjectWithContentEncodingIsReadWhole(t *testing.T) {
	const requestCount = 20_000
	var plain, stored bytes.Buffer
	compressor := gzip.NewWriter(&stored)
	if err := errors.Join(accessLog(requestCount)(io.MultiWriter(&plain, compressor)), compressor.Close()); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name, path string
		transcodes func(*http.Request) bool
	}{
		{"Cloud Storage", "gs://logs/access.log", func(r *http.Request) bool { return r.Header.Get("Accept-Encoding") != "gzip" }},
		{"a proxy that always decompresses", "gs://logs/access.log", func(*http.Request) bool { return true }},
		{"S3", "s3://logs/access.log", func(*http.Request) bool { return false }},
	} {
		t.Run(test.name, func(t *testing.T) {
			store := serveBoth(t, stored.Len(), "gzip", func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("X-Goog-Stored-Content-Encoding", "gzip")
				if test.transcodes(r) {
					_, _ = w.Write(plain.Bytes())
					return
				}
				w.Header().Set("Content-Encoding", "gzip")
				w.Header().Set("Content-Length", fmt.Sprint(stored.Len()))
				http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(stored.Bytes()))
			})
			result, err := logs.Run(t.Context(), []string{test.path}, logs.Config{})
			if err != nil {
				t.Fatal(err)
			}
			if result.Parsed != requestCount {
				t.Errorf("read %d requests, expected %d", result.Parsed, requestCount)
			}
			whole, _ := readRange(t, store, test.path, 0, -1)
			if part, err := readRange(t, store, test.path, 1000, 50); err != nil || part != whole[1000:1050] {
				t.Errorf("the range at offset 1000 is %q, %v", part, err)
			}
		})
	}
}

func TestWrongRangeIsAnError(t *testing.T) {
	for name, test := range map[string]struct {
		contentRange, body string
		valid              bool
	}{
		"exact":         {"bytes 2-5/10", "2345", true},
		"range ignored": {"", "0123456789", false},
		"other offset":  {"bytes 3-6/10", "3456", false},
		"short":         {"bytes 2-4/10", "234", false},
		"long":          {"bytes 2-6/10", "23456", false},
	} {
		store := serveBoth(t, 10, "", func(w http.ResponseWriter, _ *http.Request) {
			if test.contentRange != "" {
				w.Header().Set("Content-Range", test.contentRange)
				w.WriteHeader(http.StatusPartialContent)
			}
			fmt.Fprint(w, test.body)
		})
		for _, path := range []string{"s3://data/key", "gs://data/key"} {
			if content, err := readRange(t, store, path, 2, 4); (err == nil) != test.valid {
				t.Errorf("%s, %s: got %q, %v", name, path, content, err)
			}
		}
	}
}

func TestS3BucketInAnotherRegion(t *testing.T) {
	for _, configuredRegion := range []string{"us-west-2", ""} {
		t.Setenv("AWS_REGION", configuredRegion)
		backend := s3mem.New()
		if err := backend.CreateBucket("data"); err != nil {
			t.Fatal(err)
		}
		regional := gofakes3.New(backend).Server()
		store := serveBoth(t, 0, "", func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/s3/") {
				regional.ServeHTTP(w, r)
				return
			}
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
			w.WriteHeader(http.StatusMovedPermanently)
		})
		writeFile(t, "s3://data/key", func(w io.Writer) error {
			_, err := io.WriteString(w, "content")
			return err
		})
		if content, err := readRange(t, store, "s3://data/key", 3, -1); content != "tent" || err != nil {
			t.Errorf("AWS_REGION=%s: got %q, %v", configuredRegion, content, err)
		}
	}
}

func TestOnlyStatus404IsAMissingObject(t *testing.T) {
	for _, test := range []struct {
		path     string
		status   int
		expected string
	}{
		{"s3://data/key", http.StatusNotFound, "does not exist"},
		{"gs://data/key", http.StatusNotFound, "does not exist"},
		{"s3://data/key", http.StatusForbidden, "permission denied by s3://data"},
		{"gs://data/key", http.StatusForbidden, "permission denied by gs://data"},
		{"gs://data/key", http.StatusUnauthorized, "permission denied by gs://data"},
		{"s3://data/key", http.StatusMovedPermanently, "is in another region: set AWS_REGION"},
		{"s3://data/key", http.StatusBadRequest, "400"},
	} {
		store := serveBoth(t, 0, "", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("X-Amz-Request-Id", "A301B") // gcerrors takes any "301" for a missing bucket.
			w.WriteHeader(test.status)
		})
		_, sizeError := store.Size(t.Context(), test.path)
		_, readError := readRange(t, store, test.path, 0, -1)
		for _, err := range []error{sizeError, readError} {
			expectError(t, err, test.expected)
			if errors.Is(err, fs.ErrNotExist) != (test.status == http.StatusNotFound) {
				t.Errorf("%s, status %d: got %v", test.path, test.status, err)
			}
		}
	}
}

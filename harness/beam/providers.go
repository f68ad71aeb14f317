package beam

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"cloud.google.com/go/storage"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	gocloudaws "gocloud.dev/aws"
	"gocloud.dev/blob"
	"gocloud.dev/blob/gcsblob"
	"gocloud.dev/blob/s3blob"
	"google.golang.org/api/googleapi"
)

// bucketOpeners holds each scheme's function. The bucket outlives the context.
var bucketOpeners = map[string]func(ctx context.Context, name string) (*blob.Bucket, error){
	"s3": openS3Bucket,
	"gs": openGCSBucket,
}

// openS3Bucket opens a bucket in its own region. The SDK does not follow the redirect
// with which S3 answers a request to another one.
func openS3Bucket(ctx context.Context, name string) (*blob.Bucket, error) {
	cfg, err := gocloudaws.V2ConfigFromURLParams(ctx, nil)
	if err != nil {
		return nil, err
	}
	cfg.Region = cmp.Or(cfg.Region, "us-east-1")
	// Any response will do: the right to read an object does not include HeadBucket.
	if _, err := s3.NewFromConfig(cfg).HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &name}); err != nil {
		status, header := parseHTTPError(err)
		if status == 0 {
			return nil, err
		}
		cfg.Region = cmp.Or(findRedirectRegion(status, header), cfg.Region)
	}
	options := &s3blob.Options{RequestChecksumCalculation: cfg.RequestChecksumCalculation}
	client := s3.NewFromConfig(cfg, func(o *s3.Options) {
		o.DisableLogOutputChecksumValidationSkipped = true // It would warn on standard error for each range.
	})
	return s3blob.OpenBucket(ctx, client, name, options)
}

// findRedirectRegion returns the bucket's region if S3 refused a request for being sent
// to, or signed for, another.
func findRedirectRegion(status int, header http.Header) string {
	if status != http.StatusMovedPermanently && status != http.StatusBadRequest {
		return ""
	}
	return header.Get("X-Amz-Bucket-Region")
}

// openGCSBucket makes its own client: gcsblob reports missing credentials on standard output.
func openGCSBucket(ctx context.Context, name string) (*blob.Bucket, error) {
	client, err := storage.NewClient(context.WithoutCancel(ctx))
	if err != nil {
		return nil, err
	}
	return gcsblob.OpenBucket(ctx, nil, name, &gcsblob.Options{Client: client})
}

// disableTranscoding asks Cloud Storage for the stored bytes. It would otherwise serve an
// object with Content-Encoding: gzip decompressed and whole, whatever its size and the range.
func disableTranscoding(as func(any) bool) error {
	var object **storage.ObjectHandle
	if as(&object) {
		*object = (*object).ReadCompressed(true)
	}
	return nil
}

// rangeResponse is what a store says of the bytes that it returns.
type rangeResponse struct {
	offset       int64
	objectSize   int64 // or at most 0 if unknown
	decompressed bool
}

func describeResponse(body *blob.Reader) rangeResponse {
	response := rangeResponse{objectSize: body.Size()}
	var gcsReader *storage.Reader
	var s3Output s3.GetObjectOutput
	switch {
	case body.As(&gcsReader):
		response.offset = gcsReader.Attrs.StartOffset
		response.decompressed = gcsReader.Attrs.Decompressed
	case body.As(&s3Output):
		// A response without the header starts at 0.
		_, _ = fmt.Sscanf(aws.ToString(s3Output.ContentRange), "bytes %d-", &response.offset)
	}
	return response
}

// parseHTTPError returns the response in an error of either SDK, or status 0.
func parseHTTPError(err error) (status int, header http.Header) {
	if s3Error, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && s3Error.Response != nil && s3Error.Response.Response != nil {
		return s3Error.Response.StatusCode, s3Error.Response.Header
	}
	if gcsError, ok := errors.AsType[*googleapi.Error](err); ok {
		return gcsError.Code, gcsError.Header
	}
	return 0, nil
}

// explainStoreError classifies err by its HTTP status. The codes of gcerrors are no use:
// NotFound there covers a redirect, an archived object and Cloud Storage's 403.
func explainStoreError(bucketURL string, err error) error {
	status, header := parseHTTPError(err)
	region := findRedirectRegion(status, header)
	switch {
	case status == http.StatusNotFound, errors.Is(err, storage.ErrObjectNotExist), errors.Is(err, storage.ErrBucketNotExist):
		return fs.ErrNotExist
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%w by %s: check this machine's credentials and the object's name (%w)", fs.ErrPermission, bucketURL, err)
	case status == http.StatusMovedPermanently:
		return fmt.Errorf("%s is in another region: set AWS_REGION to %s (%w)", bucketURL, cmp.Or(region, "that of the bucket"), err)
	}
	return err
}

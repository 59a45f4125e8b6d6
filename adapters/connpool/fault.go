package connpool

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/connecta/connecta/domain/call"
)

const (
	headerChallenge  = "Www-Authenticate"
	headerRetryAfter = "Retry-After"
)

// BadStatus is the fault for a status of 400 or more, as far as the headers tell it.
func BadStatus(response *http.Response) *call.Fault {
	return &call.Fault{
		Cause: call.BadStatus, Sent: true, Status: response.StatusCode,
		RetryAfter: RetryAfter(response.Header.Get(headerRetryAfter)), Challenge: strings.Join(response.Header[headerChallenge], ", "),
	}
}

// Interrupted is the fault of a request whose context has ended.
func Interrupted(ctx context.Context, sent bool) *call.Fault {
	detail := "the request was cancelled"
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		detail = "the deadline passed"
	}
	return &call.Fault{Cause: call.Interrupted, Sent: sent, Detail: detail}
}

// Broken is the fault for an I/O error.
func Broken(ctx context.Context, err error, sent bool) *call.Fault {
	switch {
	case ctx.Err() != nil:
		return Interrupted(ctx, sent)
	case sent:
		return &call.Fault{Cause: call.Disconnected, Sent: true, Detail: Describe(err, "the connection broke")}
	}
	return &call.Fault{Cause: call.Unreachable, Detail: Describe(err, "no connection could be made")}
}

// Describe words an error without quoting it: its text may hold a URL, a
// path or bytes from the server.
func Describe(err error, otherwise string) string {
	var (
		errno       syscall.Errno
		lookup      *net.DNSError
		certificate *tls.CertificateVerificationError
		notTLS      tls.RecordHeaderError
		network     net.Error
	)
	switch {
	case errors.As(err, &lookup):
		return "the host name did not resolve"
	case errors.As(err, &certificate):
		return "the TLS certificate was not accepted"
	case errors.As(err, &notTLS), errors.Is(err, http.ErrSchemeMismatch):
		return "the server does not speak TLS"
	case errors.As(err, &errno):
		return errno.Error()
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the server closed the connection"
	case errors.Is(err, net.ErrClosed):
		return "the connection was closed"
	case errors.As(err, &network) && network.Timeout():
		return "the connection timed out"
	}
	return otherwise
}

// Declined reports whether an HTTP/2 server has promised that it did nothing
// with a request: it went away before the stream, or refused it. net/http has no
// type for either, and with GetBody would also resend after other resets.
func Declined(err error) bool {
	text := err.Error()
	return strings.HasPrefix(text, "http2: Transport: cannot retry") &&
		(strings.Contains(text, "graceful shutdown GOAWAY") || strings.Contains(text, "REFUSED_STREAM"))
}

// RetryAfter reads that header. It is zero when no wait is named.
func RetryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}

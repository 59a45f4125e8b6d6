package httpapi

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/connecta/connecta/adapters/connpool"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
)

const (
	// maxFaultBytes bounds what is read of an error's body, and faultPatience the wait for it.
	maxFaultBytes = 64 << 10
	faultPatience = time.Second

	headerRemaining = "X-Ratelimit-Remaining"
	headerReset     = "X-Ratelimit-Reset"
)

// statusFault types a response that is no success. It goes by the status, the
// headers and an error's typed fields, and never by its words.
func (t *transport) statusFault(response *http.Response) *call.Fault {
	status := response.StatusCode
	if status < http.StatusBadRequest {
		return &call.Fault{Cause: call.Redirected, Sent: true, Status: status, Detail: "an API's redirect is never followed"}
	}
	fault := connpool.BadStatus(response)
	patience := time.AfterFunc(faultPatience, func() { _ = response.Body.Close() })
	response.ContentLength = -1                               // the start of a long body will do
	body, _ := readBody(response, maxFaultBytes, new([]byte)) // and the status stands without one
	patience.Stop()

	spent := response.Header.Get(headerRemaining) == "0"
	switch {
	case status >= http.StatusInternalServerError:
		fault.Meaning = call.Unavailable
		return fault
	case status == http.StatusTooManyRequests,
		status == http.StatusForbidden && (spent || fault.RetryAfter > 0 || namesRateLimit(body)):
		if fault.Meaning = call.RateLimited; fault.RetryAfter == 0 && spent {
			fault.RetryAfter = untilReset(response.Header.Get(headerReset))
		}
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity:
		fault.Meaning = call.InvalidArgs
	default:
		fault.Meaning = call.Code(t.api.Statuses[status])
	}
	if parsed, err := rawjson.Parse(body); err == nil {
		body = rawjson.Compact(parsed.Raw) // an agent reads only the start
	}
	fault.Text = strings.TrimSpace(strings.ToValidUTF8(string(body), ""))
	return fault
}

// namesRateLimit reads the reasons of a Google API's error, which may answer a
// spent quota with 403.
func namesRateLimit(body []byte) bool {
	answer, _ := rawjson.Parse(body)
	for _, failure := range answer.Get("error").Get("errors").Children() {
		if reason := failure.Get("reason"); reason.Is("rateLimitExceeded") || reason.Is("userRateLimitExceeded") {
			return true
		}
	}
	return false
}

// untilReset reads X-RateLimit-Reset, which is a Unix time at some APIs and a
// number of seconds at others.
func untilReset(header string) time.Duration {
	const earliestTime = 1_000_000_000
	seconds, err := strconv.ParseUint(header, 10, 32)
	switch {
	case err != nil:
		return 0
	case seconds >= earliestTime:
		return max(0, time.Until(time.Unix(int64(seconds), 0)))
	}
	return time.Duration(seconds) * time.Second
}

package bridge

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/connecta/connecta/adapters/connpool"
	"github.com/connecta/connecta/adapters/downstream/framing"
	"github.com/connecta/connecta/domain/rawjson"
)

const maxRefusalBytes = 64 << 10

var (
	errTooLarge = fmt.Errorf("its reply is larger than %d MiB", maxMessageBytes>>20)
	errNoReply  = errors.New("its reply held no response")
)

// receive sees to it that a request gets exactly one response.
func (x *exchange) receive(response *http.Response) {
	if response.StatusCode >= http.StatusMultipleChoices {
		x.fail(refusal(response))
		return
	}
	read := x.readBody
	if connpool.IsEventStream(response) {
		read = x.readEvents
	}
	if err := read(response); err != nil {
		if answer := responses(x.message, failure(codeInternal, "%v", lost(err))); answer != nil {
			x.tell(answer)
		}
	}
}

func (x *exchange) readBody(response *http.Response) error {
	data, err := connpool.ReadBody(response.Body, response.ContentLength, maxMessageBytes)
	switch {
	case errors.Is(err, connpool.ErrTooLarge):
		return errTooLarge
	case err != nil:
		return err
	case !x.pass(data):
		return errNoReply
	}
	return nil
}

func (x *exchange) readEvents(response *http.Response) error {
	events := framing.NewEvents(response.Body, maxMessageBytes, framing.Cursor{})
	defer events.Release()
	for {
		event, err := events.Next()
		switch {
		case errors.Is(err, io.EOF):
			return errNoReply
		case err != nil:
			return err
		case event.Oversized:
			return errTooLarge
		case event.Name == "" && x.pass(event.Data):
			return nil
		}
	}
}

// pass hands the client a message, if it is one, and reports whether it was the response.
func (x *exchange) pass(data []byte) (answered bool) {
	message, _ := rawjson.Parse(data) // what is not JSON matches no case
	switch {
	case message.Kind() == rawjson.Array && x.message.Kind() == rawjson.Array:
	case !message.Get("jsonrpc").Is("2.0"):
		return false
	case message.Get("method").Exists():
		x.tell(message.Raw)
		return false
	case !isResponse(message):
		return false
	case idOf(message) == nil && message.Get("error").Exists():
		x.fail(message.Get("error").Raw)
		return true
	}
	if version := message.Get("result").Get("protocolVersion").Text(); version != "" && x.message.Get("method").Is("initialize") {
		x.version.Store(&version)
	}
	x.tell(message.Raw)
	return true
}

// refusal returns the gateway's own error, or words for a bare HTTP status.
func refusal(response *http.Response) []byte {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // the status alone will do
	message, _ := rawjson.Parse(body)
	given, status := message.Get("error"), response.StatusCode
	if given.Get("code").Kind() == rawjson.Number && given.Get("message").Kind() == rawjson.String && message.Get("jsonrpc").Is("2.0") {
		return given.Raw
	}
	advice := ""
	switch {
	case status == http.StatusUnauthorized:
		advice = " Set CONNECTA_TOKEN to a token that it accepts."
	case status < http.StatusBadRequest:
		advice = " No redirect is followed: give --url the final address."
	case status >= http.StatusInternalServerError:
		advice = " The request may have run: check before you send a write again."
	}
	return failure(codeInternal, "The gateway answered HTTP %d %s.%s", status, http.StatusText(status), advice)
}

// fail answers with an error, under the id that an HTTP refusal often lacks.
func (x *exchange) fail(failure []byte) {
	if answer := responses(x.message, failure); answer != nil {
		x.tell(answer)
	} else {
		x.Logger.Warn("a notification was not delivered", "error", rawjson.Trusted(failure).Get("message").Text())
	}
}

func (x *exchange) tell(message []byte) {
	if !x.cancelled.Load() {
		x.write(message)
	}
}

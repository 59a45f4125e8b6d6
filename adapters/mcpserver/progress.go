package mcpserver

import (
	"net/http"
	"sync"

	"github.com/connecta/connecta/domain/rawjson"
)

// progressBacklog bounds what waits for a slow client. Progress is advice, so
// what does not fit is dropped.
const progressBacklog = 64

// progressRelay passes a downstream's progress to the caller. The response
// turns into an event stream only if some arrives.
type progressRelay struct {
	exchange *exchange
	token    []byte

	start   sync.Once
	queue   chan []byte
	writing sync.WaitGroup
}

func (p *progressRelay) send(params rawjson.Value) {
	params = params.Indexed()
	if params.Get("progress").Kind() != rawjson.Number {
		return
	}
	message := append([]byte(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":`), p.token...)
	for _, field := range []struct {
		name string
		kind rawjson.Kind
	}{{"progress", rawjson.Number}, {"total", rawjson.Number}, {"message", rawjson.String}} {
		if value := params.Get(field.name); value.Kind() == field.kind && len(value.Raw) <= largeBody {
			message = append(append(message, `,"`+field.name+`":`...), value.Raw...)
		}
	}
	p.start.Do(func() {
		p.queue = make(chan []byte, progressBacklog)
		p.writing.Go(p.write)
	})
	select {
	case p.queue <- append(message, "}}"...):
	default:
	}
}

func (p *progressRelay) write() {
	for message := range p.queue {
		if p.exchange.sendEvent(message); len(p.queue) == 0 {
			_ = http.NewResponseController(p.exchange.w).Flush()
		}
	}
}

// finish hands the response back to the handler. The call has returned, so no
// more progress comes.
func (p *progressRelay) finish() {
	if p != nil && p.queue != nil {
		close(p.queue)
		p.writing.Wait()
	}
}

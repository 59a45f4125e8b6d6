package live

import (
	"errors"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/access"
)

func TestAFeedThatIsTooFarBehindIsDropped(t *testing.T) {
	for behind, want := range map[int64]error{32_768: nil, 32_769: errTooSlow} {
		b := newBroadcast(encoder{}, 0)
		reader := &commands.Request{Rules: &access.Rules{}, Caller: &access.Caller{}}
		f := &feed{Service: &Service{stopping: t.Context()}, reader: reader, broadcast: b, link: b.last.Load(), conn: &corked{Conn: &recorded{}}}
		f.link.next = &link{sent: behind}
		b.last.Store(f.link.next)
		err := f.catchUp()
		if !errors.Is(err, want) {
			t.Errorf("%d frames behind gives %v", behind, err)
		}
		if tryLater := websocket.FormatCloseMessage(1013, "too slow"); want != nil && string(f.goodbye(err)) != string(tryLater) {
			t.Errorf("the feed closes with %q", f.goodbye(err))
		}
	}
}

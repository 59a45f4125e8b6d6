package mcpserver

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/connecta/connecta/domain/rawjson"
)

// slowClient takes nothing until it is released.
type slowClient struct {
	*recorder
	release chan struct{}
}

func (c slowClient) Write(p []byte) (int, error) {
	<-c.release
	return c.recorder.Write(p)
}

func TestProgressPastTheBacklogIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := slowClient{newRecorder(), make(chan struct{})}
		relay := &progressRelay{exchange: &exchange{w: client}, token: []byte("1")}
		for step := range 66 { // the first is being written, and so does not wait
			relay.send(rawjson.Trusted(fmt.Appendf(nil, `{"progress":%d}`, step)))
			synctest.Wait()
		}
		close(client.release)
		relay.finish()
		if sent := client.body.String(); strings.Count(sent, "data: ") != 65 || !strings.HasSuffix(sent, `"progress":64}}`+"\n\n") {
			t.Errorf("the client got %s", sent)
		}
	})
}

package socket_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/nettest"

	"github.com/connecta/connecta/adapters/socket"
)

func pair() (near, far net.Conn, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, nil, err
	}
	defer listener.Close()
	if near, err = net.Dial("tcp", listener.Addr().String()); err != nil {
		return nil, nil, nil, err
	}
	if far, err = listener.Accept(); err != nil {
		return nil, nil, nil, errors.Join(err, near.Close())
	}
	return socket.Quicken(near), socket.Quicken(far), func() { near.Close(); far.Close() }, nil
}

func TestOneProcessorKeepsTheUsualCalls(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	near, _ := open(t)
	if _, usual := near.(*net.TCPConn); !usual {
		t.Errorf("the connection is a %T", near)
	}
}

func open(t *testing.T) (near, far net.Conn) {
	t.Helper()
	near, far, stop, err := pair()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return near, far
}

func TestItKeepsTheContractOfAConnection(t *testing.T) { nettest.TestConn(t, pair) }

func TestWritesOfEverySizeArriveWholeAtASlowReader(t *testing.T) {
	near, far := open(t)
	sent := make([]byte, 16<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	go func() {
		defer near.Close()
		sizes := rand.New(rand.NewPCG(1, 2))
		for rest := sent; len(rest) > 0; {
			size := min(sizes.IntN(80<<10), len(rest))
			if n, err := near.Write(rest[:size]); n != size || err != nil {
				t.Errorf("wrote %d of %d bytes: %v", n, size, err)
			}
			rest = rest[size:]
		}
	}()
	time.Sleep(50 * time.Millisecond) // so that the socket's buffer fills
	if got, err := io.ReadAll(far); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("read %d bytes, which are not the %d sent: %v", len(got), len(sent), err)
	}
}

func TestErrorsAreThoseOfPackageNet(t *testing.T) {
	for name, c := range map[string]struct {
		fault func(near, far net.Conn)
		want  error
	}{
		"deadline": {func(near, _ net.Conn) { _ = near.SetReadDeadline(time.Unix(1, 0)) }, os.ErrDeadlineExceeded},
		"closed":   {func(near, _ net.Conn) { near.Close() }, net.ErrClosed},
		"reset": {func(_, far net.Conn) {
			_ = far.(interface{ SetLinger(int) error }).SetLinger(0)
			far.Close()
		}, syscall.ECONNRESET},
	} {
		near, far := open(t)
		c.fault(near, far)
		_, err := near.Read(make([]byte, 1))
		if failure, ok := errors.AsType[*net.OpError](err); !ok || failure.Op != "read" || !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want a read that fails with %v", name, err, c.want)
		}
	}
}

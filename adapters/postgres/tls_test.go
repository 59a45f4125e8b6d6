package postgres

import (
	"crypto/tls"
	"io"
	"net"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyAnotherMachineIsVerifiedByDefault(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	t.Setenv("PGHOST", "")
	for address, added := range map[string]string{
		"postgres://u:p@db.internal/x":                         "?sslmode=verify-full",
		"postgres://u@localhost,10.0.0.2/x?application_name=a": "&sslmode=verify-full",
		"postgres://u@localhost/x?host=db.internal":            "&sslmode=verify-full",
		"postgres://u@db.internal/x?sslmode=require":           "",
		"postgres://u@localhost/x":                             "",
		"postgres://u@[::1]:5433/x":                            "",
		"postgres:///x?host=/run/postgresql":                   "",
	} {
		if got, _ := verifiedByDefault(address); got != address+added {
			t.Errorf("%s became %s", address, got)
		}
	}
	t.Setenv("PGSSLMODE", "disable")
	if got, added := verifiedByDefault("postgres://u@db.internal/x"); added {
		t.Errorf("PGSSLMODE is overruled: %s", got)
	}
}

func TestAnUntrustedCertificateIsToldNothing(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	certified := httptest.NewTLSServer(nil)
	defer certified.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	heard := make(chan int, 1)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = io.ReadFull(conn, make([]byte, 8)) // SSLRequest
		_, _ = conn.Write([]byte("S"))
		n, _ := tls.Server(conn, &tls.Config{Certificates: certified.TLS.Certificates}).Read(make([]byte, 1))
		heard <- n
	}()
	// This address reaches the listener, and is not loopback by its name.
	_, err = OpenLog(t.Context(), "postgres://u:p@"+strings.Replace(listener.Addr().String(), "127.0.0.1", "0.0.0.0", 1)+"/x")
	if err == nil || !strings.Contains(err.Error(), "sslrootcert=") || <-heard > 0 {
		t.Errorf("got %v", err)
	}
}

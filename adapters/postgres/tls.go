package postgres

import (
	"crypto/tls"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/connecta/connecta/domain/access"
)

const verifiedAdvice = "A database on another machine must show a trusted certificate, unless storage.database says otherwise: " +
	"add sslrootcert=FILE for a private authority, or sslmode=disable on a network that you trust"

// verifiedByDefault adds sslmode=verify-full to the URL of a server on another
// machine, unless a mode was chosen. The driver's own default would hand the
// password to whoever answers.
func verifiedByDefault(address string) (verified string, added bool) {
	config, err := pgconn.ParseConfig(address)
	_, query, hasQuery := strings.Cut(address, "?")
	options, _ := url.ParseQuery(query) // what is malformed, the driver reports
	if err != nil || options.Get("sslmode") != "" || os.Getenv("PGSSLMODE") != "" {
		return address, false
	}
	isRemote := func(server *pgconn.FallbackConfig) bool {
		return !access.IsLoopbackName(server.Host) && !filepath.IsAbs(server.Host)
	}
	if !slices.ContainsFunc(append(config.Fallbacks, &pgconn.FallbackConfig{Host: config.Host}), isRemote) {
		return address, false
	}
	if !hasQuery {
		return address + "?sslmode=verify-full", true
	}
	return strings.TrimSuffix(address, "&") + "&sslmode=verify-full", true
}

// isTLSFailure also goes by the text, since the driver has no type for a server that refuses TLS.
func isTLSFailure(err error) bool {
	return errors.As(err, new(*tls.CertificateVerificationError)) || strings.Contains(err.Error(), "tls error")
}

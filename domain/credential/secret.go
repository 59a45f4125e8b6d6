package credential

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/domain/settings"
)

// MaxBytes bounds a secret.
const MaxBytes = 16384

// The reasons why a secret is not taken. None quotes it.
var (
	ErrEmpty     = errors.New("the credential is empty")
	ErrTooLarge  = fmt.Errorf("the credential is over %d bytes", MaxBytes)
	ErrWrongMode = errors.New("the credential is not for the connector's mode")
	ErrControl   = errors.New("the credential holds a line break, another control character or invalid UTF-8")
)

// Check says why a secret can be neither stored nor sent.
func Check(secret string) error {
	switch {
	case strings.TrimSpace(secret) == "":
		return ErrEmpty
	case len(secret) > MaxBytes:
		return ErrTooLarge
	case strings.ContainsFunc(secret, unicode.IsControl), !utf8.ValidString(secret):
		return ErrControl
	}
	return nil
}

// CheckFor is Check for a secret that a connector is to send.
func CheckFor(c *settings.Connector, secret string) error {
	if err := Check(secret); err != nil || c.API.TakesKey(secret) {
		return err
	}
	return fmt.Errorf("%w: in mode %s it must start with %s", ErrWrongMode, c.API.Mode, strings.Join(c.API.KeyPrefixes, " or "))
}

// LastFour returns the end of a secret that is long enough to spare it.
func LastFour(secret string) string {
	if runes := []rune(secret); len(runes) >= 12 {
		return string(runes[len(runes)-4:])
	}
	return ""
}

// Destination returns the origin or executable to which a connector sends its credential.
func Destination(c *settings.Connector) string {
	if c.Stdio != nil {
		return c.Stdio.Command
	}
	target, err := url.Parse(c.Remote.URL)
	if err != nil {
		return ""
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[target.Scheme]
	return target.Scheme + "://" + strings.TrimSuffix(strings.ToLower(target.Host), usualPort)
}

// Arguments returns a keyed digest of a child's args, which may hold a key, and
// "" for any other connector. A command such as npx runs whatever they name.
func Arguments(c *settings.Connector, ring *keys.Ring) string {
	if c.Stdio == nil {
		return ""
	}
	return ring.Connectors.Digest(fmt.Appendf(nil, "args %x", c.Stdio.Args))
}

// Serves reports whether the connector may be given the credential. One that
// was saved before args counted serves any, until it is bound.
func (s State) Serves(c *settings.Connector, ring *keys.Ring) bool {
	return s.IsFor(c) && (s.Arguments == "" || s.Arguments == Arguments(c, ring))
}

// IsFor reports whether there is a credential, of the kind that the connector
// takes, and saved for the destination that it has now.
func (s State) IsFor(c *settings.Connector) bool {
	takes := s.Kind == Secret && c.Credential != nil || s.Kind == Grant && c.OAuth != nil
	return s.ValueID != "" && takes && s.Destination == Destination(c)
}

// IsBasic reports whether a slot sends its secret in base64.
func IsBasic(slot *settings.Credential) bool {
	return strings.EqualFold(slot.Scheme[strings.LastIndexByte(slot.Scheme, ' ')+1:], "basic")
}

// Supply returns the connector as if its configuration held the secret.
func Supply(c settings.Connector, secret string) settings.Connector {
	slot := c.Credential
	c.Credential = nil
	if c.Stdio != nil {
		c.Stdio = new(*c.Stdio)
		c.Stdio.Env = with(c.Stdio.Env, slot.Env, secret)
		return c
	}
	if slot.Query != "" {
		c.API = new(*c.API)
		c.API.AuthQuery = with(c.API.AuthQuery, slot.Query, secret)
		return c
	}
	if IsBasic(slot) {
		secret = base64.StdEncoding.EncodeToString([]byte(secret))
	}
	c.Remote = new(*c.Remote)
	c.Remote.AuthHeaders = with(c.Remote.AuthHeaders, slot.Header, strings.TrimSpace(slot.Scheme+" "+secret))
	return c
}

func with(values map[string]string, name, value string) map[string]string {
	copied := make(map[string]string, len(values)+1)
	maps.Copy(copied, values)
	copied[name] = value
	return copied
}

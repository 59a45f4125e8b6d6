package access_test

import (
	"testing"

	"github.com/connecta/connecta/domain/access"
)

func TestSameOrigin(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"https://a.example/x?y", "HTTPS://A.example:443", true},
		{"http://[::1]", "http://[::1]:80/", true},
		{"https://a.example", "http://a.example:443", false},
		{"https://a.example", "https://a.example:8443", false},
		{"https://a.example", "https://a.example@b.example", false},
		{"https://api.example", "https://apİ.example", false},
		{"https://bücher.example", "https://Bücher.example", true},
		{"ftp://a.example", "ftp://a.example", false},
		{"", "", false},
	} {
		if got := access.SameOrigin(c.a, c.b); got != c.want {
			t.Errorf("SameOrigin(%q, %q) = %v", c.a, c.b, got)
		}
	}
}

package authserver

import (
	"crypto/ed25519"
	"slices"
	"testing"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/go-json-experiment/json/jsontext"
)

func TestOnlyTheFirstSixteenKeysAreTried(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	signed := must(jwt.Signed(must(jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key}, nil))).Claims(jwt.Claims{Issuer: "a"}).Serialize())
	assertion, public := must(jwt.ParseSigned(signed, []jose.SignatureAlgorithm{jose.EdDSA})), must(jose.JSONWebKey{Key: key.Public()}.MarshalJSON())
	for place, want := range map[int]bool{16: true, 17: false} {
		set := keySet{append(slices.Repeat([]jsontext.Value{[]byte("{}")}, place-1), public)}
		if verified := set.verify(assertion) != nil; verified != want {
			t.Errorf("key %d verifies: %t", place, verified)
		}
	}
}

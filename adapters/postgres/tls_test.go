package postgres

import "testing"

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

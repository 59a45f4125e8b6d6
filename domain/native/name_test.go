package native

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Clients cache these names, so they must never change.
func TestNames(t *testing.T) {
	t.Parallel()
	x := func(n int) string { return strings.Repeat("x", n) }
	for _, c := range [][4]string{
		{"crm", "get-person_1", "crm__get-person_1", "crm__WRITE__get-person_1"},
		{"12306", "go", "C12306__go", "C12306__WRITE__go"},
		{"crm", "a.b", "crm__a_b_282800", "crm__WRITE__a_b_w282800"},
		{"crm", "_a", "crm___a_3ffcf0", "crm__WRITE___a_w3ffcf0"},
		{"crm", "WRITE__a", "crm__WRITE__a_4bb77d", "crm__WRITE__WRITE__a_w4bb77d"},
		{"crm", "facade", "crm__facade", "crm__WRITE__facade_w7a0c63"},
		{"crm", x(43), "crm__" + x(43), "crm__WRITE__" + x(28) + "_w524a58"},
		{"crm", x(60), "crm__" + x(36) + "_1a66c9", "crm__WRITE__" + x(28) + "_w1a66c9"},
		{x(60), "list_all", x(41) + "_7bef5e", x(24) + "__WRITE__list_al_w7bef5e"},
	} {
		if read, write := Name(c[0], c[1], false), Name(c[0], c[1], true); read != c[2] || write != c[3] {
			t.Errorf("%s.%s: got %s and %s", c[0], c[1], read, write)
		}
	}
}

func TestTable(t *testing.T) {
	t.Parallel()
	dotted, twin := Row{"crm", "a.b", true}, Row{"crm", "a_b_282800", true}
	read, write := Row{"crm", "get", false}, Row{"crm", "put", true}
	table := NewTable([]Row{dotted, write, twin, read})
	listed := []Entry{{write, 1, "crm__WRITE__put"}, {read, 3, "crm__get"}}
	if diff := cmp.Diff(listed, table.Listed) + cmp.Diff([]Collision{{"crm__" + twin.Tool, []Row{dotted, twin}}}, table.Collisions); diff != "" {
		t.Error(diff)
	}
	for name, want := range map[string]Entry{
		"crm__WRITE__put": listed[0], "crm__put": listed[0],
		"crm__WRITE__get": listed[1], "crm__get": listed[1],
		"crm__" + twin.Tool: {}, Name("crm", "a.b", true): {}, Name("crm", twin.Tool, true): {}, "crm__other": {},
	} {
		if got, ok := table.Resolve(name); got != want || ok != (want != Entry{}) {
			t.Errorf("%s: got %+v, %t", name, got, ok)
		}
	}
}

func TestCandidatesAreFew(t *testing.T) {
	t.Parallel()
	ids := []string{"git", "github", "git_lab", "git__x", "1up"}
	for name, want := range map[string][]string{
		"github__WRITE__push": {"github"}, "git_lab__get": {"git_lab"}, "C1up__get": {"1up"}, "git__get": {"git", "git__x"}, "skills": nil, "": nil,
	} {
		if diff := cmp.Diff(want, Candidates(name, ids)); diff != "" {
			t.Errorf("%q: %s", name, diff)
		}
	}
}

func TestNamesHoldTheirPromisesForAnyIDsAndTools(t *testing.T) {
	t.Parallel()
	pieces := []string{"a", "C", "1", "-", "_", "__", "WRITE", "__WRITE__", "_w", "facade", "_0a1b2c", ".", "é", "\xff", strings.Repeat("x", 11), strings.Repeat("x", 23)}
	random := rand.New(rand.NewPCG(5, 6))
	text := func() (s string) {
		for range random.IntN(6) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	legal := regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_-]{0,47}$`)
	holders, writes := map[string]Row{}, map[string]bool{}
	for range 20_000 {
		row := Row{text(), text(), random.IntN(2) == 0}
		name := Name(row.Connector, row.Tool, row.Write)
		if wrote, seen := writes[name]; !legal.MatchString(name) || SelectsWrite(name) != row.Write || seen && wrote != row.Write {
			t.Fatalf("%+v is named %s", row, name)
		}
		ids := []string{row.Connector}
		if rival, ok := holders[name]; ok {
			ids = append(ids, rival.Connector)
		}
		// A call by the tool's other name must see the collision too.
		for _, called := range []string{name, Name(row.Connector, row.Tool, !row.Write)} {
			if got := Candidates(called, ids); !slices.Equal(got, ids) {
				t.Fatalf("%s: candidates %q of %q", called, got, ids)
			}
		}
		holders[name], writes[name] = row, row.Write
	}
}

package audit

import (
	"maps"
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/matrix"
	"github.com/connecta/connecta/projections/activity"
)

// Unused is what one pool grants and nobody in it called.
type Unused struct {
	Pool string `json:"pool"`
	// Unused has addresses, and the id of a connector that has never listed a tool.
	Unused []string `json:"unused"`
	// Tools is the narrower list. It is empty if the pool is not used at all.
	Tools []string `json:"tools"`
	// YAML is Tools as a configuration spells it.
	YAML string `json:"yaml"`
}

// Key orders pools.
func (u Unused) Key() string { return u.Pool }

// GrantUse is one entry of a pool's two lists.
type GrantUse struct {
	Pool, Address string
	// Advice is unused or keep.
	Advice string
}

// GrantUses gives each entry a row.
func GrantUses(pools []Unused) (rows []GrantUse) {
	for _, pool := range pools {
		for _, address := range pool.Unused {
			rows = append(rows, GrantUse{pool.Pool, address, "unused"})
		}
		for _, address := range pool.Tools {
			rows = append(rows, GrantUse{pool.Pool, address, "keep"})
		}
	}
	return rows
}

// recordedAs returns a tool's name as activity has it, which may be cut short.
func recordedAs(connector, tool string) call.Address {
	target := call.AddressOf(connector, tool).Target()
	return call.AddressOf(target.Connector, event.Storable(target.Tool))
}

// FindUnused compares each pool's grants, or those of one, with the calls made in it.
func FindUnused(now matrix.Facts, uses []activity.Use, pool string, reader Reader) []Unused {
	type grantKey struct{ pool, connector string }
	called := map[grantKey]map[call.Address]string{} // to the tool's name
	for _, use := range uses {
		key := grantKey{use.Pool, use.Connector}
		if called[key] == nil {
			called[key] = map[call.Address]string{}
		}
		called[key][call.AddressOf(use.Connector, use.Tool)] = use.Tool
	}
	var rows []Unused
	for _, endpoint := range now.Rules().Endpoints()[1:] {
		if pool != "" && endpoint.Pool != pool {
			continue
		}
		row := Unused{Pool: endpoint.Pool}
		for _, grant := range endpoint.Grants {
			if grant.Personal && !reader.Whole() {
				row.Tools = append(row.Tools, entriesOf(grant)...) // its use is other people's business
			} else {
				used := called[grantKey{endpoint.Pool, grant.ID}]
				row.narrow(grant, grantedNames(now, grant, used), used)
			}
		}
		row.YAML = toolsYAML(row.Tools)
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b Unused) int { return strings.Compare(a.Pool, b.Pool) })
	return rows
}

func entriesOf(grant *access.Grant) (entries []string) {
	if grant.Tools == nil {
		return []string{grant.ID}
	}
	for _, name := range slices.Sorted(maps.Keys(grant.Tools)) {
		entries = append(entries, string(call.AddressOf(grant.ID, name)))
	}
	return entries
}

// grantedNames returns those that a pool names, or else those that it can call
// in anyone's catalog, held or not, and those it called that no catalog has just now.
func grantedNames(now matrix.Facts, grant *access.Grant, called map[call.Address]string) []string {
	if grant.Tools != nil {
		return slices.Sorted(maps.Keys(grant.Tools))
	}
	names, absent := map[string]bool{}, maps.Clone(called)
	for _, state := range now.Catalogs().States(grant.ID) {
		if grant.Personal == (state.Key.Partition == catalog.SharedPartition) {
			continue
		}
		for _, tool := range state.Tools.All() {
			if len(absent) > 0 {
				delete(absent, recordedAs(grant.ID, tool.Name))
			}
			if _, listed := grant.Lists(tool); listed {
				names[tool.Name] = true
			}
		}
	}
	for _, name := range absent {
		if _, granted := grant.Verdict(&catalog.Tool{Name: name}); granted {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (u *Unused) narrow(grant *access.Grant, names []string, called map[call.Address]string) {
	var kept []string
	for _, name := range names {
		if address := string(call.AddressOf(grant.ID, name)); len(called) > 0 && called[recordedAs(grant.ID, name)] != "" {
			kept = append(kept, address)
		} else {
			u.Unused = append(u.Unused, address)
		}
	}
	if len(names) == 0 {
		u.Unused = append(u.Unused, grant.ID)
	}
	// A pool cannot name a tool that looks like a wildcard, or holds a NUL.
	if slices.ContainsFunc(kept, func(address string) bool { return strings.ContainsAny(address, "*\x00") }) {
		kept = []string{grant.ID}
	}
	u.Tools = append(u.Tools, kept...)
}

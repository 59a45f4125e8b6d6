package native

import (
	"maps"
	"slices"
)

// Row is a tool under its served classification.
type Row struct {
	Connector, Tool string
	Write           bool
}

// Entry is a row with its present name.
type Entry struct {
	Row
	// Index is the row's place among those given to NewTable.
	Index int
	Name  string
}

// Collision is a name that several tools would share. None of them is served.
type Collision struct {
	Name string
	Rows []Row
}

// Table maps names to tools. It does not change once made.
type Table struct {
	// Listed holds the tools to list, in the order given.
	Listed []Entry
	// Collisions is sorted by name.
	Collisions []Collision

	byName map[string]int // into Listed, by the read name and by the write name
}

// NewTable names distinct tools. Each holds both its names, since a client may
// have cached the other.
func NewTable(rows []Row) *Table {
	names := make([][2]string, len(rows))
	holders := make(map[string][]Row, 2*len(rows))
	for i, row := range rows {
		names[i] = [2]string{Name(row.Connector, row.Tool, row.Write), Name(row.Connector, row.Tool, !row.Write)}
		for _, name := range names[i] {
			holders[name] = append(holders[name], row)
		}
	}
	t := &Table{byName: make(map[string]int, 2*len(rows))}
	for i, row := range rows {
		if present, other := names[i][0], names[i][1]; len(holders[present]) == 1 && len(holders[other]) == 1 {
			t.byName[present], t.byName[other] = len(t.Listed), len(t.Listed)
			t.Listed = append(t.Listed, Entry{row, i, present})
			delete(holders, present)
			delete(holders, other)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(holders)) {
		if len(holders[name]) > 1 {
			t.Collisions = append(t.Collisions, Collision{name, holders[name]})
		}
	}
	return t
}

// Resolve finds the tool that has, or once had, the name. An ambiguous name is unknown.
// The route comes from the name that was called, by SelectsWrite, and not from the tool.
func (t *Table) Resolve(name string) (Entry, bool) {
	i, ok := t.byName[name]
	if !ok {
		return Entry{}, false
	}
	return t.Listed[i], true
}

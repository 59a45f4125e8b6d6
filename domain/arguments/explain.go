package arguments

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/shape/graph"
)

// maxFaults bounds how many faults are placed in the search for distinct positions.
const maxFaults = 64

// fault is one keyword that one value breaks.
type fault struct {
	at      []string
	rule    *rule
	keyword string
}

func (s *Schema) explain(failure *jsonschema.ValidationError, args rawjson.Value) *Findings {
	top := inPlace(s.root)
	sample := s.example()
	f := &Findings{
		AcceptedKeys: graph.Keys(top), ConditionalRequirements: s.conditionalRequirements(),
		Example: sample.args, ExampleUnavailable: sample.unavailable,
	}
	faults := s.faults(failure, nil)
	slices.SortFunc(faults, func(a, b fault) int {
		return cmp.Or(slices.CompareFunc(a.at, b.at, compareTokens), cmp.Compare(a.rule.ID, b.rule.ID), cmp.Compare(a.keyword, b.keyword))
	})
	for i, fault := range faults {
		if i == maxFaults || !f.add(s.issue(fault, args)) {
			f.Truncated = true
			break
		}
	}
	f.fit()
	return f
}

// compareTokens puts indices in numeric order, before names.
func compareTokens(a, b string) int {
	digits := func(token string) int {
		if strings.Trim(token, "0123456789") != "" {
			return maxPathChars
		}
		return len(token)
	}
	return cmp.Or(cmp.Compare(digits(a), digits(b)), cmp.Compare(a, b))
}

// faults flattens the validator's tree of errors.
func (s *Schema) faults(e *jsonschema.ValidationError, outer []string) []fault {
	at, r := e.InstanceLocation, s.ruleAt(e.SchemaURL)
	missing := func(keys []string) []fault {
		return listOf(keys, func(key string) fault { return fault{append(slices.Clip(at), key), r, "required"} })
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		return slices.Concat(listOf(e.Causes, func(cause *jsonschema.ValidationError) []fault { return s.faults(cause, at) })...)
	case *kind.AnyOf, *kind.OneOf:
		if meant := s.meantBranch(e); meant != nil {
			return meant
		}
	case *kind.Required:
		return missing(k.Missing)
	case *kind.DependentRequired:
		return missing(k.Missing)
	case *kind.PropertyNames:
		// The validator goes on to overwrite this error's own location.
		return []fault{{append(slices.Clip(outer), k.Property), r, "propertyNames"}}
	case *kind.FalseSchema:
		return []fault{{at, r, "false"}}
	case *kind.Not:
		return []fault{{at, r, "not"}}
	}
	return []fault{{at, r, e.ErrorKind.KeywordPath()[0]}}
}

// meantBranch returns the faults of the only alternative whose type and tag
// fit the value, since those say more than a list of all alternatives.
func (s *Schema) meantBranch(e *jsonschema.ValidationError) []fault {
	depth := len(e.InstanceLocation)
	var typed, tagged [][]fault
	for _, cause := range e.Causes {
		faults := s.faults(cause, e.InstanceLocation)
		if slices.ContainsFunc(faults, func(f fault) bool {
			return len(f.at) == depth && slices.Contains([]string{"type", "enum", "false", "anyOf"}, f.keyword)
		}) {
			continue
		}
		typed = append(typed, faults)
		if !slices.ContainsFunc(faults, func(f fault) bool { return len(f.at) == depth+1 && f.keyword == "enum" && len(f.rule.Values) == 1 }) {
			tagged = append(tagged, faults)
		}
	}
	switch {
	case len(typed) == 1:
		return typed[0]
	case len(tagged) == 1:
		return tagged[0]
	}
	return nil
}

// position is a place in the arguments, with the schemas that may apply there.
type position struct {
	path           string
	value          rawjson.Value
	nodes, parents []*graph.Node
	inArray        bool
	masked         bool // the path has ended at an undeclared key
	private        bool
}

var escapeToken = strings.NewReplacer("~", "~0", "/", "~1")

func (s *Schema) locate(at []string, args rawjson.Value) position {
	p := position{value: args, nodes: inPlace(s.root)}
	p.private = s.privacy.covers(p.nodes)
	for _, token := range at {
		p.parents, p.inArray = p.nodes, p.value.Kind() == rawjson.Array
		if p.inArray {
			index, _ := strconv.Atoi(token)
			p.value, p.nodes = elementAt(p.value, index), inPlace(elementSchemas(p.parents, index)...)
		} else {
			p.value, p.nodes = p.value.Get(token), inPlace(s.privacy.memberSchemas(p.parents, token)...)
		}
		switch {
		case p.masked:
		case p.inArray || slices.ContainsFunc(p.parents, func(n *graph.Node) bool { return names(n, token) }):
			p.path += "/" + escapeToken.Replace(token)
		default:
			p.path, p.masked = p.path+"/<key>", true
		}
		p.private = p.private || s.privacy.covers(p.nodes)
	}
	return p
}

// elementAt indexes none of a list, which may be long and is visited for each fault.
func elementAt(list rawjson.Value, index int) rawjson.Value {
	for element := range list.Elements() {
		if index--; index < 0 {
			return element
		}
	}
	return rawjson.Value{}
}

// names reports whether the key is the schema's own word and not just the caller's.
func names(n *graph.Node, key string) bool {
	return n.Property(key) != nil || slices.Contains(n.Required, key) ||
		slices.ContainsFunc(n.DependentRequired, func(d graph.Dependency) bool { return slices.Contains(d.Needs, key) })
}

func inPlace(nodes ...*graph.Node) []*graph.Node {
	return graph.Reach((*graph.Node).InPlace, nodes...)
}

func (s *Schema) issue(f fault, args rawjson.Value) Issue {
	p := s.locate(f.at, args)
	w := wording{schema: s, private: p.private}
	issue := Issue{Path: p.path, Expected: w.expected(f, p), Received: kindNames[p.value.Kind()]}
	if (kindOfBound[f.keyword] == rawjson.Number || f.keyword == "multipleOf") && !p.private {
		issue.Received = string(p.value.Raw)
	}
	return issue
}

var kindNames = [...]string{
	rawjson.Missing: "missing", rawjson.Null: "null", rawjson.Bool: "boolean", rawjson.Number: "number",
	rawjson.String: "string", rawjson.Array: "array", rawjson.Object: "object",
}

func (s *Schema) conditionalRequirements() map[string][]string {
	var needs map[string][]string
	add := func(key string, required []string) {
		if len(required) == 0 {
			return
		}
		if needs == nil {
			needs = map[string][]string{}
		}
		needs[key] = append(needs[key], required...)
	}
	for _, n := range graph.Reach((*graph.Node).Always, s.root) {
		for _, d := range s.rules[n.ID].DependentRequired {
			add(d.Name, d.Needs)
		}
		for _, d := range s.rules[n.ID].DependentSchemas {
			for _, part := range graph.Reach((*graph.Node).Always, d.Node) {
				add(d.Name, s.rules[part.ID].Required)
			}
		}
	}
	return needs
}

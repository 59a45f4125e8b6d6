package team

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/rig"
)

// source is one package, without its tests.
type source struct {
	nodes  []ast.Node
	values map[string]ast.Expr // of its constants and variables
}

func parse(t *testing.T, folders ...string) map[string]*source {
	packages := map[string]*source{}
	visit := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		if packages[filepath.Dir(path)] == nil {
			packages[filepath.Dir(path)] = &source{values: map[string]ast.Expr{}}
		}
		s := packages[filepath.Dir(path)]
		for node := range ast.Preorder(file) {
			s.nodes = append(s.nodes, node)
			if spec, ok := node.(*ast.ValueSpec); ok {
				for i, value := range spec.Values {
					s.values[spec.Names[i].Name] = value
				}
			}
		}
		return nil
	}
	for _, folder := range folders {
		if err := filepath.WalkDir(filepath.Join(rig.Root(), folder), visit); err != nil {
			t.Fatal(err)
		}
	}
	return packages
}

// text returns a constant string, or the first that a literal or a call is given.
// What it cannot read comes back as code, which no table has.
func (s *source) text(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(e.Value)
		return text
	case *ast.Ident:
		if s.values[e.Name] != nil {
			return s.text(s.values[e.Name])
		}
	case *ast.BinaryExpr:
		return s.text(e.X) + s.text(e.Y)
	case *ast.KeyValueExpr:
		return s.text(e.Value)
	case *ast.CompositeLit:
		if len(e.Elts) > 0 {
			return s.text(e.Elts[0])
		}
	case *ast.CallExpr:
		if len(e.Args) > 0 {
			return s.text(e.Args[0])
		}
	}
	return types.ExprString(expression)
}

func (s *source) patterns() (patterns []string) {
	var loop *ast.RangeStmt // the last that was met
	for _, node := range s.nodes {
		if statement, ok := node.(*ast.RangeStmt); ok {
			loop = statement
		}
		literal, ok := node.(*ast.CompositeLit)
		if !ok || literal.Type == nil {
			continue
		}
		switch types.ExprString(literal.Type) {
		case "[]web.Route":
			for _, element := range literal.Elts {
				patterns = append(patterns, s.text(element))
			}
		case "web.Route":
			// Without a slash it is the parameter of a function that a list above calls.
			if pattern := s.text(literal); strings.Contains(pattern, "/") {
				patterns = append(patterns, s.unroll(pattern, loop)...)
			}
		}
	}
	return patterns
}

// unroll returns each value of a pattern that ends in the variable of a loop over a list.
func (s *source) unroll(pattern string, loop *ast.RangeStmt) (patterns []string) {
	if loop != nil && loop.Value != nil {
		list, listed := loop.X.(*ast.CompositeLit)
		if start, found := strings.CutSuffix(pattern, types.ExprString(loop.Value)); found && listed {
			for _, element := range list.Elts {
				patterns = append(patterns, start+s.text(element))
			}
			return patterns
		}
	}
	return []string{pattern}
}

func TestTheTableHasEveryRoute(t *testing.T) {
	t.Parallel()
	found := map[string]bool{}
	for _, s := range parse(t, "adapters", "cmd/connecta") {
		for _, pattern := range s.patterns() {
			verb, path, hasVerb := strings.Cut(pattern, " ")
			if !hasVerb {
				path = pattern
			}
			found[path] = true
			if !slices.ContainsFunc(routes, func(r route) bool { return r.pattern == path && (!hasVerb || r.verb == verb) }) {
				t.Errorf("add %q to the table of routes", pattern)
			}
		}
	}
	for _, r := range routes {
		if !found[r.pattern] {
			t.Errorf("%q was not found in the source", r.pattern)
		}
	}
}

var methodName = regexp.MustCompile(`^(server|tools|resources|prompts|skills|tasks|logging|completion|subscriptions|notifications)/[\w/]+$`)

func TestTheTableHasEveryMethod(t *testing.T) {
	t.Parallel()
	s := parse(t, "adapters/mcpserver")[filepath.Join(rig.Root(), "adapters", "mcpserver")]
	var served []string
	for _, element := range s.values["ownMethods"].(*ast.CompositeLit).Elts {
		served = append(served, s.text(element))
	}
	for _, node := range s.nodes {
		if literal, ok := node.(*ast.BasicLit); ok && methodName.MatchString(s.text(literal)) {
			served = append(served, s.text(literal))
		}
	}
	for _, name := range served {
		if _, ok := methods[name]; !ok {
			t.Errorf("add %q to the table of methods", name)
		}
	}
}

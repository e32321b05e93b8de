package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers is the table in docs/architecture.md, from the bottom. A package imports only from earlier layers, and from itself.
var layers = [][]string{
	{"githubsim"}, {"pr", "secret", "words"}, {"reason"}, {"proc", "actions"}, {"git"}, {"review", "change"}, {"policy"}, {"evidence"}, {"verdict"}, {"state"}, {"loop"},
	{"handoff", "artifact", "github"}, {"store", "report", "fix", "channel"}, {"config"}, {"tick"}, {"replay"}, {"demo", "setup", "watch"}, {"cli"},
}

var pure = []string{"pr", "secret", "words", "reason", "review", "change", "policy", "evidence", "verdict", "state", "loop", "report"}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) })
}

// eachSource calls check with each file of the product, and the top folder of its package.
func eachSource(t *testing.T, check func(path, own string, file *ast.File)) {
	err := filepath.WalkDir("internal", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err == nil {
			check(path, strings.Split(filepath.ToSlash(path), "/")[1], file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsRunOneWay(t *testing.T) {
	eachSource(t, func(path, own string, file *ast.File) {
		if layerOf(own) < 0 {
			t.Errorf("%s is in no layer", path)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			inner, ours := strings.CutPrefix(imported, "reviewloop/internal/")
			other, _, _ := strings.Cut(inner, "/")
			switch {
			case ours && other == own:
			case ours && layerOf(other) >= layerOf(own),
				other == "githubsim" && own != "demo",
				other == "loop" && own == "handoff",
				// The verdict is a function of the record. The order of the layers says so too, but must not be rearranged to undo it.
				other == "state" && (own == "verdict" || own == "evidence"),
				own != "github" && (strings.Contains(imported, "go-github") || strings.Contains(imported, "githubv4")):
				t.Errorf("%s imports %s", path, imported)
			}
		}
	})
}

func TestThePurePackagesTouchNothing(t *testing.T) {
	eachSource(t, func(path, own string, file *ast.File) {
		if !slices.Contains(pure, own) {
			return
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			root, _, _ := strings.Cut(imported, "/")
			inner, ours := strings.CutPrefix(imported, "reviewloop/internal/")
			if (ours && !slices.Contains(pure, inner)) || strings.Contains(imported, "rand") ||
				(slices.Contains([]string{"os", "net", "syscall", "context", "log"}, root) && imported != "net/url") {
				t.Errorf("%s imports %s", path, imported)
			}
		}
		ast.Inspect(file, func(n ast.Node) bool {
			if call, ok := n.(*ast.SelectorExpr); ok {
				if pkg, ok := call.X.(*ast.Ident); ok && pkg.Name == "time" && slices.Contains([]string{"Now", "Since", "Until", "Sleep", "After", "Local"}, call.Sel.Name) {
					t.Errorf("%s uses time.%s", path, call.Sel.Name)
				}
			}
			return true
		})
	})
}

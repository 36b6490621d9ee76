package graph_test

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/orangu/orangu/graph"
)

// accuracy compares call edges with the static calls that go/types finds, among
// the files that build on this platform. A function is known by "path:line".
func accuracy(tb testing.TB, root string, patterns ...string) (precision, recall float64, edges int) {
	tb.Helper()
	root, _ = filepath.Abs(root)
	config := &packages.Config{Dir: root, Mode: packages.LoadSyntax, Fset: token.NewFileSet()}
	loaded, err := packages.Load(config, patterns...)
	if err != nil {
		tb.Fatal(err)
	}
	place := func(pos token.Pos) string {
		position := config.Fset.Position(pos)
		return fmt.Sprint(strings.TrimPrefix(position.Filename, root+"/"), ":", position.Line)
	}
	known, truth := map[string]bool{}, map[[2]string]bool{}
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			for _, declaration := range file.Decls {
				if function, ok := declaration.(*ast.FuncDecl); ok && !strings.HasPrefix(place(function.Pos()), "/") {
					known[place(function.Pos())] = true
					for callee := range staticCallees(pkg.TypesInfo, function) {
						truth[[2]string{place(function.Pos()), place(callee.Pos())}] = true
					}
				}
			}
		}
	}
	wanted, found, right := 0, 0, 0
	for edge := range truth {
		if known[edge[1]] {
			wanted++
		}
	}
	g := graph.Build(update(tb, root, ""))
	for _, edge := range g.Edges {
		from, to := g.Nodes[edge.From], g.Nodes[edge.To]
		if key := [2]string{fmt.Sprint(from.Path, ":", from.Line), fmt.Sprint(to.Path, ":", to.Line)}; edge.Kind == graph.Calls && known[key[0]] && known[key[1]] {
			if found++; truth[key] {
				right++
			}
		}
	}
	return float64(right) / float64(found), float64(right) / float64(wanted), wanted
}

func staticCallees(info *types.Info, function *ast.FuncDecl) map[*types.Func]bool {
	callees := map[*types.Func]bool{}
	for node := range ast.Preorder(function) {
		if call, ok := node.(*ast.CallExpr); ok && typeutil.StaticCallee(info, call) != nil {
			callees[typeutil.StaticCallee(info, call).Origin()] = true
		}
	}
	return callees
}

func TestGoCallsAgreeWithTheTypeChecker(t *testing.T) {
	if precision, recall, _ := accuracy(t, filepath.Join(build.Default.GOROOT, "src", "go"), "./..."); !(precision >= 0.95 && recall >= 0.6) {
		t.Errorf("precision %.3f, recall %.3f", precision, recall)
	}
}

// BenchmarkGoAccuracy measures the graph of Go's standard library.
func BenchmarkGoAccuracy(b *testing.B) {
	for b.Loop() {
		precision, recall, edges := accuracy(b, filepath.Join(build.Default.GOROOT, "src"), "std")
		b.ReportMetric(precision, "precision")
		b.ReportMetric(recall, "recall")
		b.ReportMetric(float64(edges), "static-calls")
	}
}

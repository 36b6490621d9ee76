package graph_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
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
	return compare(tb, root, known, truth, func(node graph.Node) int { return node.Line })
}

// compare looks only at calls between the known functions, each of which is named by its path and one of its lines.
func compare(
	tb testing.TB, root string, known map[string]bool, truth map[[2]string]bool, line func(graph.Node) int,
) (precision, recall float64, edges int) {
	tb.Helper()
	maps.DeleteFunc(truth, func(edge [2]string, _ bool) bool { return !known[edge[1]] })
	g := graph.Build(update(tb, root, ""))
	found, right := map[[2]string]bool{}, 0
	for _, edge := range g.Edges {
		from, to := g.Nodes[edge.From], g.Nodes[edge.To]
		key := [2]string{fmt.Sprint(from.Path, ":", line(from)), fmt.Sprint(to.Path, ":", line(to))}
		areFunctions := from.Kind != parse.Type && to.Kind != parse.Type
		if edge.Kind != graph.Calls || !areFunctions || !known[key[0]] || !known[key[1]] || found[key] {
			continue
		}
		found[key] = true
		if truth[key] {
			right++
		}
	}
	return float64(right) / float64(len(found)), float64(right) / float64(len(truth)), len(truth)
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

// BenchmarkScriptAccuracy measures the graphs of the folders in TYPESCRIPT_PROJECTS against the TypeScript compiler,
// which node must find, and those in PYTHON_PROJECTS against Jedi, which python3 must find.
func BenchmarkScriptAccuracy(b *testing.B) {
	for _, tool := range []struct{ variable, program, script string }{
		{"TYPESCRIPT_PROJECTS", "node", "testdata/typescript-calls.js"},
		{"PYTHON_PROJECTS", "python3", "testdata/python-calls.py"},
	} {
		for root := range strings.FieldsSeq(os.Getenv(tool.variable)) {
			b.Run(filepath.Base(root), func(b *testing.B) {
				var resolved struct {
					Functions []string
					Calls     [][2]string
				}
				out, err := exec.CommandContext(b.Context(), tool.program, tool.script, root).Output()
				if err := errors.Join(err, json.Unmarshal(out, &resolved)); err != nil {
					b.Fatal(err)
				}
				known, truth := map[string]bool{}, map[[2]string]bool{}
				for _, function := range resolved.Functions {
					known[function] = true
				}
				for _, call := range resolved.Calls {
					truth[call] = true
				}
				precision, recall, edges := compare(b, root, known, truth, func(node graph.Node) int { return node.EndLine })
				b.ReportMetric(precision, "precision")
				b.ReportMetric(recall, "recall")
				b.ReportMetric(float64(edges), "static-calls")
			})
		}
	}
}

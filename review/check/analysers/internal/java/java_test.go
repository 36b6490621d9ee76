package java

import (
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/orangu/orangu/review/check/analysers/internal/tool/tooltest"
	"github.com/orangu/orangu/review/check/checktest"
)

func TestChanges(t *testing.T) { tooltest.Run(t, Tool, "testdata/*.txtar") }

// The javac of Java 17 fails on the first file. Others analyse it, or do not know its syntax.
func TestCrashCostsOnlyOneFile(t *testing.T) {
	const project = `-- after/A.java --
import org.acme.Kind;
class A { int code(Kind kind) { return switch (kind) { case GET -> 1; default -> 2; }; } }
-- after/B.java --
class B { int total = "1"; }
-- want --
B.java:1 code major javac/type-mismatch
`
	checker := Tool.Checker(tooltest.Machine(t, Tool))
	ifAnalysed := checktest.Verify(t.Context(), checker, txtar.Parse([]byte(project)))
	ifUnread := checktest.Verify(t.Context(), checker, txtar.Parse([]byte(project+"javac unavailable: A.java")))
	if ifAnalysed != nil && ifUnread != nil {
		t.Error(ifUnread)
	}
}

package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

// batch spells a call of modify_files. Each edit is a path, an old text and a new one.
func batch(edits ...[3]string) string {
	var objects []string
	for _, edit := range edits {
		objects = append(objects, fmt.Sprintf(`{"path":%q,"old_string":%q,"new_string":%q}`, edit[0], edit[1], edit[2]))
	}
	return `modify_files {"edits":[` + strings.Join(objects, ",") + `]}`
}

func TestSeveralFilesAreEditedAfterOneApprovalThatShowsAll(t *testing.T) {
	b := newBench(t, gittest.Files{"a": "one\n", "b": "two\r\n"})
	b.want(batch([3]string{"a", "one", "1"}, [3]string{"b", "two", "2\n2"}, [3]string{"./a", "1", "first"}), "Wrote a, b.")
	b.holds("a", "first\n")
	b.holds("b", "2\r\n2\r\n")
	want := Request{Tool: "modify_files", Subject: "a, b", Needs: Editing,
		Diff: "In \"a\":\n@@ -1 +1 @@\n-one\n+first\nIn \"b\":\n@@ -1 +1,2 @@\n-two\r\n+2\r\n+2\r\n"}
	if len(b.person.asked) != 1 || b.person.asked[0] != want {
		t.Errorf("the person was asked %+v", b.person.asked)
	}
}

func TestNoFileIsEditedUnlessAllCanBe(t *testing.T) {
	b := newBench(t, gittest.Files{"a": "one", "b": "two", "c.js": "password = 'marmalade'\n"})
	first := [3]string{"a", "one", "1"}
	b.want(batch(first, [3]string{"b", "six", "6"}), "b: nothing was changed, for edit 2: old_string is not in the file")
	b.want(batch(first, [3]string{"missing", "six", "6"}), "for edit 2: there is no such file")
	b.want(batch([3]string{"c.js", "\n", ";\n"}, [3]string{"a", "one", "[masked-by-orangu]"}), "must not be written")
	b.want(batch(first, [3]string{"c.js", "marma", "x"}), "not in the file")
	b.want(batch(), "the arguments are wrong")
	b.person.meanwhile = func() { b.Write(gittest.Files{"b": "two, by a person"}) }
	b.want(batch(first, [3]string{"b", "two", "2"}), "b: the file has changed")
	b.holds("a", "one")
	b.holds("b", "two, by a person")
	b.holds("c.js", "password = 'marmalade'\n")
}

func TestAnEditThatCouldDiscloseAFileNeedsAPersonEvenIfItFails(t *testing.T) {
	public, private := [3]string{"a", "one", "1"}, [3]string{"hidden", "guess", "x"}
	for name, call := range map[string]string{
		"after a public file":          batch(public, private),
		"before an edit that fails":    batch(private, [3]string{"a", "six", "6"}),
		"an edit that changes nothing": `modify_file {"path":"hidden","old_string":"guess","new_string":"guess"}`,
		"git would ignore less":        batch([3]string{".gitignore", "hidden", "other"}, public),
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, gittest.Files{"a": "one", "hidden": "guess", ".gitignore": "hidden\n"})
			b.Approvals.Reset(AutoApprove)
			b.want(call, "")
			if len(b.person.asked) != 1 || b.person.asked[0].Needs != Disclosing {
				t.Errorf("the person was asked %+v", b.person.asked)
			}
		})
	}
}

func TestAPatchThatFailsHalfwayRemovesTheFileThatItMade(t *testing.T) {
	b := newBench(t, gittest.Files{"b": "two"})
	b.person.meanwhile = func() { b.Write(gittest.Files{"b": "two, by a person"}) }
	write := func(string) (string, error) { return "new", nil }
	err := b.Patch(t.Context(), map[string]func(string) (string, error){"a": write, "b": write})
	if _, readErr := b.Tree.Read("a"); err == nil || readErr == nil || len(b.person.asked) != 1 {
		t.Errorf("got %v; reading the new file gives %v; the person was asked %+v", err, readErr, b.person.asked)
	}
}

// refuser is a person who denies everything.
type refuser struct{ person }

func (*refuser) Approve(context.Context, Request) Answer { return Deny }

func TestARevisionSendsNoSecretAndNoPrivateFile(t *testing.T) {
	b := newBench(t, gittest.Files{"a.js": "password = 'marmalade'\n", "hidden": "x\n", ".gitignore": "hidden\n"})
	var sent []string
	b.Model = scripted(func(request inference.Request) (inference.Reply, error) {
		sent = append(sent, request.Messages[0].Content)
		return inference.Reply{Content: "const " + request.Messages[0].Content, Finish: inference.FinishStop}, nil
	})
	revise := func(text string, ask Ask) (string, error) {
		return ask(inference.Request{Messages: []inference.Message{{Role: inference.User, Content: text}}})
	}
	if err := b.Revise(t.Context(), "a.js", revise); err != nil {
		t.Fatal(err)
	}
	b.holds("a.js", "const password = 'marmalade'\n")
	b.Front = &refuser{}
	if err := b.Revise(t.Context(), "hidden", revise); !errors.Is(err, ErrDenied) {
		t.Errorf("got %v", err)
	}
	if len(sent) != 1 || strings.Contains(sent[0], "marmalade") {
		t.Errorf("the model got %q", sent)
	}
}

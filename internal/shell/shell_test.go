package shell_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/internal/shell"
)

func TestWhichLinesAreDestructive(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "kept"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, lines := range map[bool][]string{
		true: {
			"rm -rf x", "/bin/rm x", `\rm x`, `r"m" x`, "ls && rm x", "echo $(rm x)", "ls | xargs -n1 rm",
			"env A=1 timeout 5 rm x", "bash -lc 'rm x'",
			"cat x | sh", "$TOOL x", "/bin/r? x", "{rm,x}", "eval x", "find . -delete", "sed -i s/a/b/ x",
			"python3 -c 'x'", "python3 <<E\nx\nE",
			"git push -f", "git -C . reset --hard", "git checkout .", "git clean -fd", "git branch -D x",
			"git stash drop", "git commit --amend", "git -c alias.x=y x",
			"echo > kept", "echo >& kept", "cp a kept", "ls | tee kept", "cd sub; echo > new", "echo > $F",
			"echo x >> ~/.profile", "echo x > .git/hooks/pre-commit",
			"cp a kept -f", "sort -okept a", "tar xf a.tar", "gzip kept", "curl --data-binary x u",
			"echo > /nowhere/new", "ls $ORANGU_HOME",
			"touch orangu.conf", "sudo ls", "npm publish", "kubectl delete pod x", "f() { rm x; }", "if then",
		},
		false: {
			"ls -la", "go test ./... 2>&1 | tail -n 20", "make build > /dev/null", "echo rm -rf x",
			"grep -r 'rm ' *.go", "git status", "git --no-pager diff HEAD~1",
			"git branch -a", "echo x > new", "echo x >> kept", "cp kept new", "sort -u a", "tar tf a.tar", "curl -s u",
			"bash -c 'ls'", "sh check.sh", "python3 -m pytest", "[ -f x ] && cat .gitignore", "timeout 5 go vet .",
		},
	} {
		for _, line := range lines {
			if shell.Destructive(line, dir) != want {
				t.Errorf("%q: want %v", line, want)
			}
		}
	}
}

func TestCommandsEndWithTheirChildren(t *testing.T) {
	for line, want := range map[string]string{
		"sleep 60 & echo $!; wait": "limit of 1s", "sleep 60 & echo $!": "<nil>",
	} {
		var child strings.Builder
		err := shell.Command{Args: shell.Line(line), Limit: time.Second}.Run(t.Context(), &child)
		if !strings.Contains(fmt.Sprint(err), want) || child.Len() == 0 {
			t.Errorf("%s: %v, %q", line, err, &child)
		}
		for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
			state, err := exec.Command("ps", "-o", "state=", "-p", strings.TrimSpace(child.String())).Output()
			if err != nil || state[0] == 'Z' {
				break
			}
			if time.Now().After(deadline) {
				t.Fatalf("%s left its child running", line)
			}
		}
	}
}

func TestCommandsGetNoKeysAndAreCapped(t *testing.T) {
	t.Setenv("ORANGU_API_KEY", "first-secret")
	t.Setenv("MY_COPY", "Bearer second-secret")
	out := shell.Excerpt{Limit: 40}
	err := shell.Command{Args: shell.Line("echo [$ORANGU_API_KEY$MY_COPY]; seq 100000"), Limit: time.Minute,
		Keys: []string{"second-secret"}}.Run(t.Context(), &out)
	if got := out.String(); err != nil || !strings.HasPrefix(got, "[]\n1\n") || !strings.HasSuffix(got,
		"\n100000\n") || !strings.Contains(got, "[588858 bytes are left out") {
		t.Errorf("%v: %q", err, got)
	}
}

package maven_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
	"github.com/orangu/orangu/review/check/tests/teststest"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/runners/maven"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// useRepository gives the test a user whose settings name the tests' own local repository, and contain a password.
func useRepository(t *testing.T) {
	t.Helper()
	repository, err := filepath.Abs("../../../../.tools/maven/repository")
	must(t, err)
	if _, err := os.Stat(repository); err != nil {
		if os.Getenv("CI") == "" {
			t.Skip("run `make peers`:", err)
		}
		t.Fatal(err)
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("MAVEN_OPTS", "")
	t.Setenv("MAVEN_ARGS", "")
	must(t, os.Mkdir(filepath.Join(home, ".m2"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, ".m2", "settings.xml"), []byte(`<settings>
		<localRepository>`+repository+`</localRepository>
		<servers><server><id>firm</id><password>hunter2</password></server></servers>
		<mirrors><mirror><id>firm</id><mirrorOf>*</mirrorOf><url>https://me:hunter2@firm.invalid/</url></mirror></mirrors>
	</settings>`), 0o600))
}

func TestChanges(t *testing.T) {
	useRepository(t)
	teststest.Run(t, maven.Runner, "", "testdata/reactor.txtar")
	teststest.Run(t, maven.Runner, "", "testdata/broken-build.txtar")
}

func TestInEachSandbox(t *testing.T) {
	useRepository(t)
	teststest.RunInEach(t, maven.Runner, "", "testdata/confined.txtar")
}

func TestWhichModulesAFileAffects(t *testing.T) {
	pom := func(id, more string) string {
		return "\uFEFF<project>\r\n<groupId>g</groupId><artifactId>" + id + "</artifactId>" + more + "</project>"
	}
	needs := func(id, more string) string {
		return "<dependencies><dependency><groupId>${project.groupId}</groupId><artifactId>" + id + "</artifactId>" + more + "</dependency></dependencies>"
	}
	project := execute.Texts(map[string]string{
		"pom.xml": pom("top", "<packaging>pom</packaging><dependencyManagement>"+needs("core", "")+"</dependencyManagement>"+
			"<modules><module>core</module><module>app/</module><module>kit/pom.xml</module><module>web</module></modules>"),
		"core/pom.xml":              pom("core", ""),
		"core/src/it/first/pom.xml": pom("input", needs("core", "")),
		"app/pom.xml":               pom("my-app", needs("core", "")),
		"kit/pom.xml":               pom("kit", needs("core", "<type>test-jar</type>")),
		"web/pom.xml":               pom("web", needs("${prefix}-app", "")),
	})
	t.Setenv("TMPDIR", t.TempDir())
	stage, err := execute.OpenStage(t.Context(), "")
	must(t, err)
	defer stage.Close()
	head, err := execute.NewMachine(sandboxtest.Open(t), "").Open(t.Context(), stage, project, nil)
	must(t, err)
	for file, want := range map[string]string{
		"core/src/main/java/A.java": "[app core kit web]", "core/src/test/java/ATest.java": "[core kit]", "core/README.md": "[]",
		"app/src/main/resources/a.txt": "[app web]", "pom.xml": "[app core kit web]", ".mvn/jvm.config": "[app core kit web]", "release.sh": "[]",
	} {
		head.Changed = []string{file}
		if got, err := maven.Runner.Affected(t.Context(), head); err != nil || fmt.Sprint(got[file]) != want {
			t.Errorf("%s affects %v, want %s (%v)", file, got[file], want, err)
		}
	}
}

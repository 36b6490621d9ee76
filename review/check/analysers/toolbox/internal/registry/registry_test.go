package registry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/download"
)

// user is someone's environment and the files in their home folder. In the environment, ~ stands for that folder.
type user struct {
	environment, files map[string]string
}

// become hides the settings of whoever runs the test.
func (u user) become(t *testing.T) (home string) {
	t.Helper()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		for _, prefix := range []string{"PIP_", "UV_", "NPM_", "XDG_"} {
			if strings.HasPrefix(strings.ToUpper(name), prefix) {
				t.Setenv(name, "")
			}
		}
	}
	home = t.TempDir()
	t.Setenv("HOME", home)
	machines := systemPipFile
	systemPipFile = filepath.Join(home, "etc/pip.conf")
	t.Cleanup(func() { systemPipFile = machines })
	for name, value := range u.environment {
		t.Setenv(name, strings.Replace(value, "~", home, 1))
	}
	for name, text := range u.files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

type values = map[string]string

// chosen returns the mirror's address, and then any credentials.
func chosen(t *testing.T, settings Settings, file string) string {
	t.Helper()
	mirror, err := settings.MirrorOf("@scope/tool", file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(mirror.base.String() + " " + mirror.authorization)
}

func pipConf(address string) string { return "[global]\nindex-url = " + address + "\n" }

func TestWhichIndexIsAsked(t *testing.T) {
	const own, other = "https://own.test/simple", "https://other.test"
	for name, test := range map[string]struct {
		user
		want string
	}{
		"nothing is set":      {user{}, publicPyPI},
		"pip before uv":       {user{values{"PIP_INDEX_URL": own, "UV_DEFAULT_INDEX": other}, values{".pip/pip.conf": pipConf(other)}}, own},
		"uv's named index":    {user{values{"UV_DEFAULT_INDEX": "corp=" + own, "UV_INDEX_URL": other}, nil}, own},
		"uv's older variable": {user{values{"UV_INDEX_URL": own}, nil}, own},
		"the system's file":   {user{nil, values{"etc/pip.conf": pipConf(own)}}, own},
		"the user's file":     {user{nil, values{"etc/pip.conf": pipConf(other), ".config/pip/pip.conf": pipConf(own)}}, own},
		"a moved folder":      {user{values{"XDG_CONFIG_HOME": "~/x"}, values{"x/pip/pip.conf": pipConf(own)}}, own},
		"a named file":        {user{values{"PIP_CONFIG_FILE": "~/p"}, values{"p": pipConf(own), ".pip/pip.conf": pipConf(other)}}, own},
		"no files":            {user{values{"PIP_CONFIG_FILE": os.DevNull}, values{"etc/pip.conf": pipConf(other)}}, publicPyPI},
		"the install section": {user{nil, values{"etc/pip.conf": "[install]\nindex_url: " + own, ".pip/pip.conf": pipConf(other)}}, own},
		"saved on Windows":    {user{nil, values{".pip/pip.conf": "\uFEFF[global]\r\nIndex-URL = " + own + "\r\n"}}, own},
		"lists on several lines": {
			user{nil, values{".pip/pip.conf": "[global]\nfind-links =\n  " + other + "\n  " + other + "\nindex-url =\n  " + own + "\n"}}, own,
		},
		"a password": {user{nil, values{".pip/pip.conf": pipConf("https://me:p%40s;s@own.test/simple")}}, own + " " + basic("me", "p@s;s")},
	} {
		t.Run(name, func(t *testing.T) {
			test.become(t)
			if got := chosen(t, Settings{}, "tool.whl"); got != test.want {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestWhichNPMRegistryIsAsked(t *testing.T) {
	const own, other = "https://own.test/npm/", "https://other.test"
	const named = "registry=" + own + "\n"
	for name, test := range map[string]struct {
		environment values
		npmrc, want string
	}{
		"nothing is set":            {nil, "", publicNPM},
		"the file":                  {nil, "; ours\r\nregistry = \"" + own + "\"\r\nfund\r\n", own},
		"a variable beats the file": {values{"NPM_CONFIG_REGISTRY": own}, "registry=" + other, own},
		"lower case beats upper":    {values{"npm_config_registry": own, "NPM_CONFIG_REGISTRY": other}, "", own},
		"the package's scope":       {values{"npm_config_registry": other}, "@scope:registry=" + own + "\n@else:registry=" + other, own},
		"another file is named":     {values{"NPM_CONFIG_USERCONFIG": "~/missing"}, named, publicNPM},
		"a token":                   {values{"KEY": "Abc"}, named + "//own.test/npm/:_authToken=${KEY}", own + " Bearer Abc"},
		"a token for the host":      {nil, named + "//own.test/:_authToken=a#b==", own + " Bearer a#b=="},
		"the nearest token":         {nil, named + "//own.test/:_authToken=far\n//own.test/npm:_authToken=near", own + " Bearer near"},
		"tokens for other places":   {nil, named + "//other.test/:_authToken=a\n//own.test/np/:_authToken=b\n//own.test:8/:_authToken=c", own},
		"a token for no place":      {nil, named + "_authToken=a", own},
		"a token that is not set":   {nil, named + "//own.test/npm/:_authToken=${NO_SUCH_KEY}", own},
		"encoded credentials":       {nil, named + "//own.test/npm/:_auth=bWU6cHc=", own + " " + basic("me", "pw")},
		"a user and their password": {nil, named + "//own.test/npm/:username=me\n//own.test/npm/:_password=cHc=", own + " " + basic("me", "pw")},
	} {
		t.Run(name, func(t *testing.T) {
			user{test.environment, values{".npmrc": test.npmrc}}.become(t)
			if got := chosen(t, Settings{}, "tool.tgz"); got != test.want {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestNoFileOfTheRepositoryChoosesAMirror(t *testing.T) {
	files := values{"repo/.npmrc": "registry=https://other.test", "repo/.pip/pip.conf": pipConf("https://other.test")}
	for name, environment := range map[string]values{
		"it is the current folder": nil,
		"it is the home folder":    {"HOME": "~/repo"},
		"a link leads to it":       {"HOME": "~/link"},
		"its files are named":      {"NPM_CONFIG_USERCONFIG": "~/repo/.npmrc", "PIP_CONFIG_FILE": "~/repo/.pip/pip.conf"},
		"relative paths":           {"NPM_CONFIG_USERCONFIG": ".npmrc", "PIP_CONFIG_FILE": ".pip/pip.conf"},
		"there is no home folder":  {"HOME": ""},
	} {
		t.Run(name, func(t *testing.T) {
			home := user{environment, files}.become(t)
			settings := Settings{WorkTree: filepath.Join(home, "repo")}
			if err := os.Symlink(settings.WorkTree, filepath.Join(home, "link")); err != nil {
				t.Fatal(err)
			}
			t.Chdir(settings.WorkTree)
			if npm, pypi := chosen(t, settings, "tool.tgz"), chosen(t, settings, "tool.whl"); npm != publicNPM || pypi != publicPyPI {
				t.Errorf("got %s and %s", npm, pypi)
			}
		})
	}
}

func TestAFaultySettingIsNamedAndNotQuoted(t *testing.T) {
	for setting, faulty := range map[string]user{
		"PIP_INDEX_URL": {values{"PIP_INDEX_URL": "https://me:hunter2/x@own.test"}, nil},
		"UV_INDEX_URL":  {values{"UV_INDEX_URL": "file:///hunter2"}, nil},
		"pip.conf":      {nil, values{".pip/pip.conf": "[global hunter2"}},
	} {
		t.Run(setting, func(t *testing.T) {
			faulty.become(t)
			_, err := Settings{}.MirrorOf("tool", "tool.whl")
			if err == nil || !strings.Contains(err.Error(), setting) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAWheelIsFoundInEachKindOfIndex(t *testing.T) {
	for _, test := range []struct{ kind, page, want string }{
		{"application/vnd.pypi.simple.v1+json", `{"files":[{"filename":"t-2.whl","url":"2"},{"filename":"t-1.whl","url":"../f/1"}]}`, "/moved/f/1"},
		{"text/html", `<a href="t-2.whl">t-2.whl</a><A data-x="&gt;" HREF='../f/t-1.whl?a=1&amp;b=2'>t-1.whl</A>`, "/moved/f/t-1.whl?a=1&b=2"},
		{"text/html", `<base href="/files/"><a href="t-1.whl#sha256=0">t-1.whl</a>`, "/files/t-1.whl#sha256=0"},
	} {
		routes := http.NewServeMux()
		routes.Handle("/simple/t/{$}", http.RedirectHandler("/moved/t/", http.StatusFound))
		routes.HandleFunc("/moved/t/", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", test.kind)
			fmt.Fprint(w, test.page)
		})
		server := httptest.NewServer(routes)
		defer server.Close()
		mirror, err := newMirror(server.URL+"/simple", "the test")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := mirror.Locate(t.Context(), download.Client{}, "t", "t-1.whl"); err != nil || got != server.URL+test.want {
			t.Errorf("%s gives %s, %v", test.page, got, err)
		}
		if _, err := mirror.Locate(t.Context(), download.Client{}, "t", "t-3.whl"); err == nil || !strings.Contains(err.Error(), "does not list") {
			t.Errorf("a version that is not there: %v", err)
		}
	}
}

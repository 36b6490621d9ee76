package sarif_test

import (
	"maps"
	"testing"

	"github.com/orangu/orangu/review/check/sarif"
)

// placeFirst returns the files of a log's first result.
func placeFirst(t *testing.T, properties string) map[string]sarif.Fit {
	t.Helper()
	log, err := sarif.Parse("/tmp/lint.sarif", logOf(properties))
	if err != nil {
		t.Fatal(err)
	}
	paths := []string{"index.js", "main.py", "web/index.js", "api/index.js", "src/util.js", "vendor/x/own.js"}
	return sarif.Place(sarif.Checkout{Root: "/src/shop", Paths: paths}, log)[0].Files
}

func chosenAmong(files map[string]sarif.Fit) string {
	for file, fit := range files {
		if fit == sarif.Chosen {
			return file
		}
	}
	return ""
}

func TestFilesThatAreNotOurs(t *testing.T) {
	for _, uri := range []string{
		"/app/node_modules/x/index.js", "file:///src/shop/node_modules/x/index.js", "node_modules/x/src/util.js",
		`C:\\app\\node_modules\\x\\index.js`, "/usr/lib/python3/dist-packages/pip/main.py", "/app/.venv/bin/main.py",
		"/usr/local/lib/python3.12/unittest/main.py", "/app/vendor/y/index.js", "/root/go/pkg/mod/x@v1/index.js",
		"/app/dist/util.js", "build/index.js", "web/untracked/index.js",
	} {
		if files := placeFirst(t, `"results":[`+errorIn(`"uri":"`+uri+`"`)+`]`); len(files) > 0 {
			t.Errorf("%s is taken for %v", uri, files)
		}
	}
}

func TestOursThoughTheFolderLooksForeign(t *testing.T) {
	for uri, want := range map[string]string{
		"/app/vendor/x/own.js": "vendor/x/own.js", "/build/main.py": "main.py", "/builds/vendor/shop/main.py": "main.py",
	} {
		if got := chosenAmong(placeFirst(t, `"results":[`+errorIn(`"uri":"`+uri+`"`)+`]`)); got != want {
			t.Errorf("%s is taken for %q", uri, got)
		}
	}
}

func TestOtherPathsShowWhereTheProjectLies(t *testing.T) {
	for _, top := range []string{"/app/", ""} {
		results := errorIn(`"uri":"`+top+`generated/index.js"`) + "," + errorIn(`"uri":"`+top+`main.py"`)
		if files := placeFirst(t, `"results":[`+results+`]`); len(files) > 0 {
			t.Errorf("%sgenerated/index.js is taken for %v", top, files)
		}
	}
}

func TestWorkingDirectory(t *testing.T) {
	in := func(folder string) string { return `{"executionSuccessful":true,"workingDirectory":{` + folder + `}}` }
	result := `"results":[{"provenance":{"invocationIndex":1},` + at(`"uri":"index.js"`, ``) + `}]`
	for invocations, want := range map[string]string{
		in(`"uri":"file:///src/shop/web"`):            "web/index.js",
		in(`"uri":"file:///builds/acme/shop/web/"`):   "web/index.js",
		in(`"uri":"file:///D:/a/shop/web"`):           "web/index.js",
		in(`"uri":"web"`):                             "web/index.js",
		in(`"uri":"web/","uriBaseId":"TOP"`):          "web/index.js",
		in(`"uri":"file:///builds/acme/shop"`):        "index.js",
		in(`"uri":"web"`) + "," + in(`"uri":"./api"`): "api/index.js",
	} {
		files := placeFirst(t, result+`,"originalUriBaseIds":{"TOP":{"uri":"file:///ci/"}},"invocations":[`+invocations+`]`)
		if chosenAmong(files) != want {
			t.Errorf("%s gives %v", invocations, files)
		}
	}

	files := placeFirst(t, `"results":[`+errorIn(`"uri":"main.py"`)+`],"invocations":[`+in(`"uri":"/src/shop/web"`)+`]`)
	if !maps.Equal(files, map[string]sarif.Fit{"main.py": sarif.Guessed}) {
		t.Errorf("a path that is not from the working directory gives %v", files)
	}
}

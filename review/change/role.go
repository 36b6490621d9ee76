package change

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// role is everything about a file's path that affects how tools treat the file. A rename that keeps the
// role changes only a name. Any other rename could turn a test off or a workflow on, so it is reviewed
// as a removal plus an addition.
type role struct {
	// language is the extension, or one name for several that tools treat alike.
	language string
	// name is set for a file that some tool finds by its name.
	name string
	// folder is set for a file that some tool finds by its location.
	folder string
	// marks are the parts of the path that make a test runner or a compiler include or exclude the file.
	marks string
}

var (
	languageFamilies = map[string]nameSet{
		"script":   names(".js .jsx .mjs .cjs .ts .tsx .mts .cts"),
		"c++":      names(".cc .cpp .cxx .c++"),
		"header":   names(".h .hh .hpp .hxx"),
		"yaml":     names(".yml .yaml"),
		"document": documentExts,
	}
	// Tools run or read these files automatically, because of their names.
	wellKnownName = regexp.MustCompile(`^(setup|conftest|__init__|__main__|sitecustomize|usercustomize|noxfile)\.py$` +
		`|^build\.(rs|zig)$|\.config\.[a-z]+$|^\.|^(agents|claude|skill)\.md$`)

	testName = regexp.MustCompile(`^test_|[_.-](test|spec|cy)s?\.[a-z]+$|(Tests?|Spec|IT)\.[a-z]+$`)
	// Go leaves out a file whose name starts with an underscore, or ends with another platform's.
	goConstraint = regexp.MustCompile(`^_|_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|` +
		`solaris|wasip1|windows|zos|386|amd64|arm|arm64|loong64|mips|mips64|mipsle|mips64le|ppc64|ppc64le|riscv64|s390x|wasm)\b`)
	markedFolders = names("test tests spec __tests__ testdata fixtures examples migrations")
)

func roleOf(file string) role {
	name, ext := nameAndExt(file)
	folders := strings.Split(path.Dir(file), "/")
	r := role{language: ext}
	for family, exts := range languageFamilies {
		if exts[ext] {
			r.language = family
		}
	}

	// Renaming code, a document or a binary does not change its meaning.
	// For other files, such as a Makefile, it often does.
	isPlain := codeExts[ext] || documentExts[ext] || looksBinary(file)
	if !isPlain || wellKnownName.MatchString(name) || isBuildText(strings.ToLower(file)) {
		r.name = strings.TrimSuffix(name, ext)
		if folders[0] == "." {
			r.folder = "."
		}
	}
	// Files below a dot-folder, such as .github/workflows, are found by their exact folder.
	if slices.ContainsFunc(folders, func(folder string) bool { return len(folder) > 1 && folder[0] == '.' }) {
		r.folder = path.Dir(file)
	}

	if codeExts[ext] {
		r.marks = strings.Join(marksOf(file, folders), " ")
	}
	return r
}

func marksOf(file string, folders []string) []string {
	var marks []string
	name := path.Base(file)
	if testName.MatchString(name) {
		marks = append(marks, "test file")
	}
	if path.Ext(name) == ".go" {
		marks = append(marks, goConstraint.FindAllString(strings.Replace(name, "_test.go", ".go", 1), -1)...)
	}
	for _, folder := range folders {
		if markedFolders[folder] {
			marks = append(marks, folder)
		} else if path.Ext(name) == ".go" && strings.HasPrefix(folder, "_") {
			marks = append(marks, "_")
		}
	}
	return marks
}

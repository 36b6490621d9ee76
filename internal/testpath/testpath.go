// Package testpath tells from a path whether a file belongs to tests, where code is often wrong on purpose.
//
// Rules are more lenient with such a file, so a word in a name is not enough: products have specs, fixtures and A/B
// tests of their own. A path counts only if it follows a convention by which test runners find their files.
package testpath

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	// testKinds may come before "tests" in a folder's name, and testAids after "test".
	testKinds = `unit|integration|integ|functional|acceptance|e2e|end-to-end|smoke|regression|system|api|ui|browser|` +
		`load|perf|performance|fuzz|contract|component|android|common|jvm|js|ios|native|shared`
	testAids = `suites?|cases?|utils?|utilities|helpers?|support|lib|kit|tools|harness|setup|apps?|projects?|` +
		`resources|assets|files|certs|keys|d|dts|e2e|unit|integration`
	scriptExt = `\.[cm]?[jt]sx?$`
)

var (
	testFolder = regexp.MustCompile(`(?i)^[._]*(?:(?:(?:` + testKinds + `)[-_]?)?tests?|test(?:ing)?[-_]?(?:` + testAids + `)|` +
		`testing|e2e|cypress|regress|mocks?)_*$|[-_]test[-_]?(?:utils?|helpers?|support|kit)$`)
	// testProject matches the names of .NET and Xcode test projects: Shop.Tests, Shop.UnitTests, ShopUITests.
	testProject = regexp.MustCompile(`\.\w*(?:Tests?|Specs)(?:\.|$)|[a-z](?:UI|Unit|Integration)Tests$`)

	fixtureFolder = regexp.MustCompile(`(?i)^_*test[-_]?(?:data|fixtures?)$|^__\w*(?:fixtures?|snapshots)__$`)
	// inputFolder matches folders that contain test data in some projects, and part of the product in others.
	inputFolder = regexp.MustCompile(`(?i)(?:^|[-_.])(?:fixtures?|snapshots|golden|corpus)$`)

	// testFile matches file names that mean a test in any folder.
	testFile = regexp.MustCompile(`_test\.go$|\.test\.\w+$|(?:\.(?:spec|cy|e2e|mock)|\.(?:e2e|int|integration)-(?:spec|test)|\.test-d)` +
		scriptExt + `|^conftest\.py$|\.(?:bats|t|tftest\.hcl)$`)
	// likelyTestFile matches file names that usually mean a test, but that product code may also have.
	likelyTestFile = regexp.MustCompile(`^(?:unit)?tests?\.\w+$|^tests?_.+\.(?:py|rb|c|cc|cpp|sh|lua|php)$|` +
		`^test-.+\.(?:c|sh)$|_mocks?\.go$|_(?:unit)?tests?\.\w+$|-test\.(?:c|cc|cpp|sh)$|_spec\.(?:rb|cr|lua)$|` +
		`[a-z0-9](?:Tests?|IT)\.(?:java|kt|scala|groovy|cs|fs|vb|php|swift|m|cpp)$|` +
		`^(?:test[-_.]?(?:utils?|helpers?|setup|keys|data)|setupTests)\.\w+$`)
	// productTest matches files where "test" is the product's subject, such as ab_test.py, and Go files that only sound
	// like tests.
	productTest = regexp.MustCompile(`(?i)^(?:a_?b|lab|blood)_?tests?\.|tests?\.go$`)

	// productPlace matches folders in which a build tool or a framework treats every file as product code.
	productPlace = regexp.MustCompile(`(?:^|/)(?:src/main/(?:java|kotlin|scala|groovy|resources)/|pages/api/|` +
		`app/(?:controllers|models|views|helpers|jobs|mailers|services)/.*\.e?rb$|` +
		`(?:app/(?:Http|Models|Services)|Controllers|Models|Entities)/.*\.(?:php|cs)$|` +
		`app/.*/(?:route|page)` + scriptExt + `|routes/.*/\+[\w.]+$)`)

	codeExts = strings.Fields(".go .py .rb .erb .php .js .jsx .mjs .cjs .ts .tsx .vue .svelte .java .kt .scala .cs " +
		".rs .c .cc .cpp .h .swift .dart .ex .sh")
	// specExts are the languages whose test runners look in a folder named spec.
	specExts = strings.Fields(".rb .erb .php .js .jsx .mjs .cjs .ts .tsx .sh")
)

// IsFixture reports whether the file lies in a folder that contains the input or the output of tests.
func IsFixture(file string) bool {
	folders := foldersOf(file)
	if slices.ContainsFunc(folders, fixtureFolder.MatchString) || strings.HasPrefix(file, "fixtures/") {
		return true
	}
	return slices.ContainsFunc(folders, inputFolder.MatchString) && (!IsCode(file) || liesAmongTests(file))
}

// IsTest reports whether the file is a test, lies among tests, or is a fixture.
func IsTest(file string) bool {
	name := path.Base(file)
	if testFile.MatchString(name) || liesAmongTests(file) || IsFixture(file) {
		return true
	}
	return likelyTestFile.MatchString(name) && !productTest.MatchString(name) && !productPlace.MatchString(file)
}

// IsExample reports whether the file lies in a folder of sample code.
func IsExample(file string) bool {
	folders := foldersOf(file)
	for depth, folder := range folders {
		switch folder {
		case "example", "examples", "_examples":
			return true
		case "sample", "samples":
			// Deeper down, these are more likely a laboratory's or a musician's.
			if depth == 0 || strings.HasPrefix(folders[0], "doc") {
				return true
			}
		}
	}
	return false
}

func liesAmongTests(file string) bool {
	for depth, folder := range foldersOf(file) {
		if testFolder.MatchString(folder) || testProject.MatchString(folder) || isSpecFolder(folder, depth, file) {
			return true
		}
		if folder == "t" && depth == 0 {
			return true
		}
	}
	return false
}

// isSpecFolder reports whether a folder named spec contains RSpec or Jasmine tests, rather than specifications.
func isSpecFolder(folder string, depth int, file string) bool {
	if folder != "spec" && folder != "specs" {
		return false
	}
	ext := path.Ext(file)
	return ext == ".rb" || depth == 0 && (!IsCode(file) || slices.Contains(specExts, ext))
}

// foldersOf lists the parent folders whose names say what a file is for. It omits those inside a productPlace, where a
// folder is named after a package or a route, as in src/main/java/com/example or app/api/tests.
func foldersOf(file string) []string {
	if place := productPlace.FindStringIndex(file); place != nil && !strings.Contains(file, "/__") {
		return strings.Split(file[:place[0]], "/")
	}
	return strings.Split(path.Dir(file), "/")
}

// IsCode reports whether a file is in a programming language.
func IsCode(file string) bool { return slices.Contains(codeExts, strings.ToLower(path.Ext(file))) }

// Package testpath tells from a path whether a file serves tests, where much is wrong on purpose.
package testpath

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	fixtureWords   = strings.Fields("testdata fixture fixtures snapshots golden corpus")
	testWords      = strings.Fields("t test tests testing testsuite spec specs e2e regress mock mocks")
	exampleFolders = strings.Fields("example examples _examples sample samples")
	// testName matches those that run the word into another, as PayTest.java and conftest.py do.
	testName = regexp.MustCompile(`[a-z0-9](Tests?|IT)\.\w+$|(^|[/_])(conftest|unittest)\.\w+$|(^|/)testFixtures/|\.cy\.[jt]sx?$`)
)

// IsFixture reports whether the file lies in a folder that holds the input or the output of tests.
func IsFixture(file string) bool {
	folder := path.Dir(file)
	return hasWord(folder, fixtureWords) || strings.Contains(strings.Join(words(folder), " "), "test data")
}

// IsTest reports whether the file is a test, lies among tests, or is a fixture.
func IsTest(file string) bool {
	return IsFixture(file) || hasWord(file, testWords) || testName.MatchString(file)
}

// IsExample reports whether the file lies in a folder of sample code.
func IsExample(file string) bool {
	isForExamples := func(folder string) bool { return slices.Contains(exampleFolders, folder) }
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isForExamples)
}

func hasWord(file string, wanted []string) bool {
	return slices.ContainsFunc(words(file), func(word string) bool { return slices.Contains(wanted, word) })
}

// words splits at whatever is no letter or digit, so that "__tests__" and "a_test.go" count and "latest" does not.
func words(file string) []string {
	return strings.FieldsFunc(strings.ToLower(file), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

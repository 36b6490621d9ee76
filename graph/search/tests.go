package search

// This file ranks tests below the code that they test. A test's name spells out what that code does,
// so it would otherwise match a query better than the code itself.

import (
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
)

// testShare is how much of its score a test keeps. So does vendored code.
const testShare = 0.5

var wordsForTests = strings.Fields("test tests tested testing unittest pytest spec specs rspec e2e fixture fixtures mock mocks")

// weightOfTests is 1 if the query asks for tests.
func weightOfTests(query string) float64 {
	words := strings.Fields(spaced(query) + " " + strings.ToLower(query))
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wordsForTests, word) }) {
		return 1
	}
	return testShare
}

func (d document) weight(ofTests float64) float64 {
	if d.isVendored {
		return testShare
	}
	if d.inTest {
		return ofTests
	}
	return 1
}

// isTest is looser than testpath.IsTest: it also accepts folders such as tests_e2e. A wrong guess only lowers a rank.
func isTest(file string) bool {
	return testpath.IsTest(file) || slices.Contains(strings.Fields(spaced(path.Dir(file))), "tests")
}

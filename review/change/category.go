package change

import (
	"fmt"
	"strings"
)

// Category is one aspect under which a file is reviewed.
type Category string

// The categories of a review.
const (
	Code          Category = "code"
	Security      Category = "security"
	Memory        Category = "memory"
	Performance   Category = "performance"
	TestSuite     Category = "test_suite"
	Documentation Category = "documentation"
)

// Overall is for what a person says under no other category. No model is asked about it.
const Overall Category = "overall"

// Categories lists every category in report order.
func Categories() []Category {
	return []Category{Code, Security, Memory, Performance, TestSuite, Documentation}
}

// Title is the category's heading, such as "Test Suite".
func (c Category) Title() string {
	words := strings.FieldsFunc(string(c), func(r rune) bool { return r == '_' })
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, " ")
}

// ParseCategory reads a category as people type it: "test_suite", "Test Suite" or "test-suite".
func ParseCategory(name string) (Category, error) {
	wanted := Category(strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(name))))
	for _, category := range Categories() {
		if category == wanted {
			return category, nil
		}
	}
	return "", fmt.Errorf("%q is not a category; choose from %v", name, Categories())
}

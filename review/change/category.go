package change

import (
	"fmt"
	"slices"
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

// Overall is the category for a person's comments that fit no other. Models are never asked about it.
const Overall Category = "overall"

// Categories lists every category in report order.
func Categories() []Category {
	return []Category{Code, Security, Memory, Performance, TestSuite, Documentation}
}

// Compare puts categories in report order, in which Overall comes first.
func (c Category) Compare(other Category) int {
	return slices.Index(Categories(), c) - slices.Index(Categories(), other)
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
	words := strings.Fields(strings.ToLower(name))
	wanted := Category(strings.ReplaceAll(strings.Join(words, "_"), "-", "_"))
	for _, category := range Categories() {
		if category == wanted {
			return category, nil
		}
	}
	return "", fmt.Errorf("%q is not a category; choose from %v", name, Categories())
}

// AppendCategories adds the named categories to a list, and leaves out those that it has already.
// Each name may be a comma-separated list, and "all" means every category.
func AppendCategories(list []Category, names ...string) ([]Category, error) {
	for _, several := range names {
		for name := range strings.SplitSeq(several, ",") {
			named, err := categoriesNamed(name)
			if err != nil {
				return nil, err
			}
			for _, category := range named {
				if !slices.Contains(list, category) {
					list = append(list, category)
				}
			}
		}
	}
	return list, nil
}

func categoriesNamed(name string) ([]Category, error) {
	if strings.EqualFold(strings.TrimSpace(name), "all") {
		return Categories(), nil
	}
	category, err := ParseCategory(name)
	return []Category{category}, err
}

package change_test

import (
	"slices"
	"testing"

	"github.com/orangu/orangu/review/change"
)

func TestAppendCategoriesTakesNamesAsPeopleTypeThem(t *testing.T) {
	for name, test := range map[string]struct {
		list  []change.Category
		names []string
		want  []change.Category
	}{
		"none":      {},
		"spellings": {names: []string{"Test  Suite", "test-suite", " TEST_SUITE "}, want: []change.Category{change.TestSuite}},
		"commas":    {names: []string{"security, code"}, want: []change.Category{change.Security, change.Code}},
		"a repeat": {
			list: []change.Category{change.Code}, names: []string{"memory", "code"},
			want: []change.Category{change.Code, change.Memory},
		},
		"all": {names: []string{"All", "code"}, want: change.Categories()},
	} {
		got, err := change.AppendCategories(test.list, test.names...)
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestAppendCategoriesRefusesWhatNamesNone(t *testing.T) {
	for _, name := range []string{"", "code,", "style", "overall"} {
		if got, err := change.AppendCategories(nil, name); err == nil {
			t.Errorf("%q gives %v", name, got)
		}
	}
}

func TestACategorysTitleNamesItAgain(t *testing.T) {
	if got := change.TestSuite.Title(); got != "Test Suite" {
		t.Errorf("got %q", got)
	}
	for _, category := range change.Categories() {
		if got, err := change.ParseCategory(category.Title()); got != category || err != nil {
			t.Errorf("%q gives %q, %v", category.Title(), got, err)
		}
	}
}

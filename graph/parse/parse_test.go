package parse

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Each fixture has its tokens dropped, repeated and swapped, as half-written code has.
func TestBrokenCodeIsRead(t *testing.T) {
	token := regexp.MustCompile(`(?s)\w+|\s+|.`)
	err := filepath.WalkDir("../../testdata/languages", func(path string, _ fs.DirEntry, err error) error {
		language := LanguageOf(path)
		if err != nil || language == nil {
			return err
		}
		text, err := os.ReadFile(path)
		tokens := token.FindAllString(string(text), -1)
		rapid.Check(t, func(t *rapid.T) {
			broken := slices.Clone(tokens)
			for _, at := range rapid.SliceOfN(rapid.IntRange(0, len(tokens)-1), 1, 6).Draw(t, "places") {
				broken[at] = rapid.OneOf(rapid.SampledFrom(tokens), rapid.SampledFrom([]string{"", "()", "{}", "[]", "= {}", `""`, ","})).Draw(t, "token")
			}
			if source := strings.Join(broken, ""); language.Read(source).Omitted != "" {
				t.Fatalf("%s is left out:\n%s", path, source)
			}
		})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnEmptyInitialiser(t *testing.T) {
	if file := LanguageOf("a.cpp").Read("void f() { auto x = {}; g(x); }"); file.Omitted != "" || len(file.Calls) != 1 {
		t.Errorf("%+v", file)
	}
}

func TestAHeaderIsReadAsWhatItContains(t *testing.T) {
	for source, want := range map[string]Kind{"class Box : public Base {\npublic:\n  int size;\n};": Type, "int class(int new) { return new; }": Function} {
		if file := LanguageOf("a.h").Read(source); len(file.Symbols) != 1 || file.Symbols[0].Kind != want {
			t.Errorf("%s: %+v", source, file.Symbols)
		}
	}
}

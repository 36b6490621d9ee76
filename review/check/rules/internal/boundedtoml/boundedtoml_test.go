package boundedtoml_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/review/check/rules/internal/boundedtoml"
)

func TestOnlyManyDifferentKeysAreRefused(t *testing.T) {
	for entry, want := range map[string]error{
		"a%d = 1\n":                boundedtoml.ErrTooManyKeys,
		"[a%d]\n":                  boundedtoml.ErrTooManyKeys,
		"[[package]]\nsize = %d\n": nil,
	} {
		var text strings.Builder
		for i := range 40_000 {
			fmt.Fprintf(&text, entry, i)
		}
		_, err := boundedtoml.Decode(text.String())
		if !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", entry, err, want)
		}
	}
}

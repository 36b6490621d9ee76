package parse

import (
	"errors"
	"strings"
	"testing"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
)

func TestOnlyProcessorTimeEndsAParse(t *testing.T) {
	const statements = 20_000
	source := strings.Repeat("total = add(total, 1)\n", statements)
	python := LanguageOf(".py").loaded()

	// The clock runs out many times, as it would on a busy machine.
	parsed, err := python.parse(source, parseLimit, time.Millisecond)
	if err != nil {
		t.Fatal(err)
	}
	defer parsed.Close()
	if root := parsed.RootNode(); root.HasError() || root.NamedChildCount() != statements {
		t.Errorf("got %d statements; with an error: %v", root.NamedChildCount(), root.HasError())
	}

	if _, err := python.parse(source, time.Microsecond, time.Millisecond); !errors.Is(err, sitter.ErrOperationLimit) {
		t.Errorf("past the limit, got %v", err)
	}
}

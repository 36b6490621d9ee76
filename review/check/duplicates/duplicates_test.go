package duplicates_test

import (
	"testing"

	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/duplicates"
)

func TestChecker(t *testing.T) { checktest.Run(t, duplicates.Checker, "testdata/*.txtar") }

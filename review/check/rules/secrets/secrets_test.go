package secrets_test

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/secrets/secrettest"
	"github.com/orangu/orangu/review/check/checktest"
	"github.com/orangu/orangu/review/check/rules/secrets"
)

func TestChecker(t *testing.T) {
	checktest.RunFilled(t, secrets.Checker, "testdata/*.txtar", strings.NewReplacer(
		"«token»", secrettest.Token(),
		"«key»", secrettest.PrivateKey(),
		"«random»", secrettest.Random(32),
	))
}

package testpath_test

import (
	"testing"

	"github.com/orangu/orangu/internal/testpath"
)

func TestOnlyWholeWordsCount(t *testing.T) {
	for path, want := range map[string]struct{ test, fixture bool }{
		"pay/testdata/a.go":      {true, true},
		"src/__fixtures__/a.js":  {true, true},
		"crates/test_data/a.rs":  {true, true},
		"src/__tests__/a.js":     {true, false},
		"pay/pay_test.go":        {true, false},
		"pay/RefundTest.java":    {true, false},
		"src/fixtures.go":        {false, false},
		"latest/attestation.pem": {false, false},
	} {
		if testpath.IsTest(path) != want.test || testpath.IsFixture(path) != want.fixture {
			t.Errorf("%s: want %+v", path, want)
		}
	}
}

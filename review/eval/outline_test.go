package eval_test

import (
	"testing"

	"github.com/orangu/orangu/internal/testkit/golden"
	"github.com/orangu/orangu/review/eval"
)

func TestGoldenEvaluation(t *testing.T) {
	evaluation := golden.ReadJSON[eval.Evaluation](t, "testdata/evaluation.json")
	golden.Check(t, "evaluation.txt", evaluation.WriteText)
}

package inference_test

import (
	"reflect"
	"testing"

	"github.com/orangu/orangu/inference"
)

var twoTexts = []string{"a", "b"}

func TestVectorsComeInTheOrderOfTheirTextsAtLengthOne(t *testing.T) {
	server := inTurn(answer(500, "oops"), ok(`{"data":[{"index":1,"embedding":[0,-2]},{"index":0,"embedding":[3,4]}]}`))
	got, err := connect(t, server, inference.Options{}).Embed(t.Context(), twoTexts)
	if want := [][]float32{{0.6, 0.8}, {0, -1}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestAnythingButOneGoodVectorForEachTextIsGarbled(t *testing.T) {
	for name, second := range map[string]string{
		"too few":           ``,
		"too many":          `,{"index":1,"embedding":[1,0]},{"index":2,"embedding":[1,0]}`,
		"a repeated index":  `,{"index":0,"embedding":[1,0]}`,
		"an index too high": `,{"index":2,"embedding":[1,0]}`,
		"a negative index":  `,{"index":-1,"embedding":[1,0]}`,
		"no vector":         `,{"index":1}`,
		"no direction":      `,{"index":1,"embedding":[0,0]}`,
		"another size":      `,{"index":1,"embedding":[1]}`,
		"not finite":        `,{"index":1,"embedding":[1e99,0]}`,
	} {
		t.Run(name, func(t *testing.T) {
			server := ok(`{"data":[{"index":0,"embedding":[1,0]}` + second + `]}`)
			_, err := connect(t, server, inference.Options{}).Embed(t.Context(), twoTexts)
			wantFault(t, err, inference.FaultGarbled)
		})
	}
}

func TestABatchThatIsTooLargeIsAnOverflowAndIsNotRepeated(t *testing.T) {
	server := inTurn(answer(500, `{"error":{"message":"input is too large to process"}}`))
	_, err := connect(t, server, inference.Options{}).Embed(t.Context(), twoTexts)
	wantFault(t, err, inference.FaultOverflow)
	if len(server.requests()) != 1 {
		t.Errorf("%d attempts", len(server.requests()))
	}
}

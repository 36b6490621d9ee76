package change

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestOnlyOutputsThatCannotRunAreLeftOut(t *testing.T) {
	// Each cell has the value "x" in one place.
	for cell, isLeftOut := range map[string]bool{
		`{"execution_count":"x"}`:                      true,
		`{"outputs":[{"execution_count":"x"}]}`:        true,
		`{"outputs":[{"text":"x"}]}`:                   true,
		`{"outputs":[{"traceback":"x"}]}`:              true,
		`{"outputs":[{"data":{"image/png":"x"}}]}`:     true,
		`{"outputs":[{"data":{"text/plain":"x"}}]}`:    true,
		`{"attachments":{"a.jpg":{"image/jpeg":"x"}}}`: true,

		`{"source":"x"}`: false,
		`{"outputs":[{"data":{"text/html":"x"}}]}`:                false,
		`{"outputs":[{"data":{"text/markdown":"x"}}]}`:            false,
		`{"outputs":[{"data":{"image/svg+xml":"x"}}]}`:            false,
		`{"outputs":[{"data":{"application/javascript":"x"}}]}`:   false,
		`{"outputs":[{"data":{"text/html":{"text/plain":"x"}}}]}`: false,
		`{"metadata":{"outputs":[{"text":"x"}]}}`:                 false,
		`{"outputs\u0000text":"x"}`:                               false,
	} {
		text := `{"cells":[` + cell + `]}`
		want := text
		if isLeftOut {
			want = strings.Replace(text, `"x"`, `"(left out)"`, 1)
		}
		if got := withoutInertOutputs(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestANotebookThatIsNotJSONIsShownAsItIs(t *testing.T) {
	const text = "<<<<<<< ours\n" + `{"cells":[{"outputs":[{"text":"x"}]}]}`
	if got := withoutInertOutputs(text); got != text {
		t.Errorf("got %s", got)
	}
}

func FuzzANotebookKeepsItsLinesAndItsSource(f *testing.F) {
	f.Add("{\"cells\":[{\"source\":[\"x\"],\"execution_count\":3,\"outputs\":[{\"text\":[\n\"a\",\n\"b\"]}]}]}")
	f.Add(`{"cells":[{"source":"x","outputs\u0000text":"y","metadata":{"outputs":{"text":"z"}}}]}`)
	f.Add(`{"cells":[{"attachments":{"a.png":{"image/png":"AAAA"}},"source":"x"}]} `)
	f.Add(`{"cells":[`)
	type notebook struct {
		Cells []struct{ Source, Metadata json.RawMessage }
	}
	f.Fuzz(func(t *testing.T, text string) {
		shown := withoutInertOutputs(text)
		if strings.Count(shown, "\n") != strings.Count(text, "\n") || json.Valid([]byte(shown)) != json.Valid([]byte(text)) {
			t.Fatalf("got %q", shown)
		}
		var before, after notebook
		if json.Unmarshal([]byte(text), &before) != nil {
			return
		}
		err := json.Unmarshal([]byte(shown), &after)
		want, _ := json.Marshal(before)
		if got, _ := json.Marshal(after); err != nil || string(got) != string(want) {
			t.Fatalf("the cells became %s, %v", got, err)
		}
	})
}

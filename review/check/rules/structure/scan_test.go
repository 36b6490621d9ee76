package structure

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/orangu/orangu/graph/parse"
)

func TestAScanFindsWhatReadingTheFullPartWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Split("a.b|a|ab|close|CLOSE|(|)| = |;|\n|\n|\n\n  |other|other|other|other| | | ", "|")
	text := "a.b\n"
	for range 3000 {
		text += words[random.IntN(len(words))] + " "
	}
	code, err := open(parse.LanguageOf(".py"), text+"\n", false)
	if err != nil {
		t.Fatal(err)
	}
	defer code.Close()
	code.work.limit *= 100
	m := &match{source: code, Match: parse.Match{Captures: []parse.Capture{{Name: "name", End: len("a.b")}}}}
	for _, template := range []string{
		`{{name}}\s*\(\s*\)`, `(?m)^\s*{{name}} +;|close +close +\)`, `(?i)ab +ab +a|close \( a`, `\(\s+\n\s*{{name}}\s+;`,
		`^\s*other`, `close\s*$`, `(?m)CLOSE \) $`, `(?s)CLOSE ; a .*{{name}} ;`, `[|(] {{name}} [^x] |\Q|\E`,
		`({{name}} ;|close ; ;)`, `(?i:{{name}}) \)`, `; ({{name}})? ?; ;`,
	} {
		e, err := newExpression(template, []string{"name"})
		if err != nil {
			t.Fatal(err)
		}
		plain := regexp.MustCompile(m.fill(template))
		for range 200 {
			// A part starts and ends between words, as a node does.
			between := func(offset int) int { return strings.LastIndexByte(text[:min(offset, len(text))], ' ') + 1 }
			start := between(random.IntN(len(text)))
			part := span{start, between(start + random.IntN(4000))}
			if got, want := m.find(e, part), code.read(plain, part); got != want {
				t.Fatalf("%s in %v: found at %d, not at %d", template, part, got, want)
			}
		}
	}
}

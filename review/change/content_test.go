package change

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestOnlyADrawingWithNothingToRunIsPlain(t *testing.T) {
	for text, want := range map[string]bool{
		`<svg xmlns="http://www.w3.org/2000/svg"><style>a{fill:red}</style><a href="https://example.com"/></svg>`: true,
		`<?xml version="1.0" encoding="iso-8859-1"?><!DOCTYPE svg PUBLIC "a" "b"><!-- made by hand --><svg/>`:     true,
		`<svg><image href="data:image/png;base64,AAAA"/></svg>`:                                                   true,

		`<svg><SCRIPT>x()</SCRIPT></svg>`:                             false,
		`<svg xmlns:s="http://www.w3.org/2000/svg"><s:script/></svg>`: false,
		`<svg ONLOAD="x()"/>`:                                         false,
		`<svg><a href="java&#9;script&#58;x()"/></svg>`:               false,
		`<svg><set attributeName="href" to="javascript:x()"/></svg>`:  false,
		`<svg><set attributeName="onclick" to="x()"/></svg>`:          false,
		`<svg><use href="data:image/svg+xml;base64,AAAA"/></svg>`:     false,
		`<svg><foreignObject/></svg>`:                                 false,
		`<svg><meta xmlns="http://www.w3.org/1999/xhtml"/></svg>`:     false,
		`<?xml-stylesheet href="a.xsl"?><svg/>`:                       false,
		`<svg><?php x(); ?></svg>`:                                    false,
		`<!DOCTYPE svg [<!ATTLIST svg onload CDATA "x()">]><svg/>`:    false,
		"<svg/>\nrm -rf .":                                            false,
		`<html/>`:                                                     false,
		`<svg>`:                                                       false,
		``:                                                            false,
	} {
		if got := isPlainDrawing(text); got != want {
			t.Errorf("%s: %v", text, got)
		}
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

func TestPartsGiveBackTheLine(t *testing.T) {
	for text, want := range map[string]int{"": 1, "plain": 1, "a\rb\u2028c\u2029d\u0085e": 5, "a\r": 2} {
		if parts := (Row{Text: text}).Parts(); len(parts) != want || strings.Join(parts, "") != text {
			t.Errorf("%q: %q", text, parts)
		}
	}
}

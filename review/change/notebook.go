package change

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/orangu/orangu/internal/secrets"
)

func isNotebook(file string) bool {
	_, ext := nameAndExt(file)
	return ext == ".ipynb"
}

// inertPlace matches the paths, within a notebook, of what a run leaves behind and that can never run itself.
// Outputs in HTML, JavaScript, Markdown or SVG can, and so they stay.
var inertPlace = regexp.MustCompile(`^\x00cells\x00(execution_count|outputs\x00(execution_count|text|traceback)|` +
	`(outputs\x00data|attachments\x00[^\x00]*)\x00(image/(png|jpeg|gif|webp)|application/pdf|text/plain))$`)

// withoutInertOutputs empties those values. Every line keeps its number, so findings are placed in the real file.
// A text that is not valid JSON is left as it is.
func withoutInertOutputs(text string) string {
	if !json.Valid([]byte(text)) {
		return text
	}
	walker := notebookWalker{text: text, decoder: json.NewDecoder(strings.NewReader(text))}
	if err := walker.value(""); err != nil {
		return text
	}
	return walker.kept.String() + text[walker.copied:]
}

type notebookWalker struct {
	text    string
	decoder *json.Decoder
	// kept is the result for the text up to copied.
	kept   strings.Builder
	copied int
}

// value walks the next value. Its path has a NUL before each key, and nothing for the items of a list.
func (w *notebookWalker) value(path string) error {
	const deepestInertPlace = 4
	if inert := inertPlace.MatchString(path); inert || strings.Count(path, "\x00") >= deepestInertPlace {
		return w.pass(inert)
	}
	opening, err := w.decoder.Token()
	if err != nil || opening != json.Delim('{') && opening != json.Delim('[') {
		return err
	}
	for w.decoder.More() {
		inner := path
		if opening == json.Delim('{') {
			key, err := w.decoder.Token()
			if err != nil {
				return err
			}
			// A NUL of the key's own must not pass for a step of the path.
			name, _ := key.(string)
			inner += "\x00" + strings.ReplaceAll(name, "\x00", "?")
		}
		if err := w.value(inner); err != nil {
			return err
		}
	}
	_, err = w.decoder.Token()
	return err
}

// pass steps over the next value, and empties it if it is inert.
func (w *notebookWalker) pass(inert bool) error {
	var raw json.RawMessage
	if err := w.decoder.Decode(&raw); err != nil || !inert {
		return err
	}
	// An output that holds a token stays, so that the rule on secrets sees it.
	if secrets.HoldsCertain(string(raw)) {
		return nil
	}
	end := int(w.decoder.InputOffset())
	w.kept.WriteString(w.text[w.copied : end-len(raw)])
	w.kept.WriteString(`"(left out)"` + strings.Repeat("\n", strings.Count(string(raw), "\n")))
	w.copied = end
	return nil
}

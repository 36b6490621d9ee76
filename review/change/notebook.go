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

// inertPlace matches the JSON paths of a notebook's inert outputs: results of a run that cannot execute anything.
// Outputs in HTML, JavaScript, Markdown or SVG can contain scripts, so they are still reviewed.
var inertPlace = regexp.MustCompile(`^\x00cells\x00(execution_count|outputs\x00(execution_count|text|traceback)|` +
	`(outputs\x00data|attachments\x00[^\x00]*)\x00(image/(png|jpeg|gif|webp)|application/pdf|text/plain))$`)

// withoutInertOutputs replaces a notebook's inert outputs with a placeholder. Every line keeps its number, so findings
// point at the right lines of the real file. Text that is not valid JSON is returned unchanged.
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
	// kept is the output so far, which corresponds to text[:copied].
	kept   strings.Builder
	copied int
}

// value walks the next JSON value. The path lists the keys that lead to it, each preceded by a NUL.
// Array indexes are omitted.
func (w *notebookWalker) value(path string) error {
	const deepestInertPlace = 4
	if inert := inertPlace.MatchString(path); inert || strings.Count(path, "\x00") >= deepestInertPlace {
		return w.skipValue(inert)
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
			// Replace any NUL inside the key, so that a crafted key cannot fake an inert path.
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

// skipValue steps over the next value, and replaces it with a placeholder if it is inert.
func (w *notebookWalker) skipValue(inert bool) error {
	var raw json.RawMessage
	if err := w.decoder.Decode(&raw); err != nil || !inert {
		return err
	}
	// Keep an output that contains a secret, so that the secrets rule sees it.
	if secrets.HoldsCertain(string(raw)) {
		return nil
	}
	end := int(w.decoder.InputOffset())
	w.kept.WriteString(w.text[w.copied : end-len(raw)])
	w.kept.WriteString(`"(left out)"` + strings.Repeat("\n", strings.Count(string(raw), "\n")))
	w.copied = end
	return nil
}

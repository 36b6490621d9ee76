package secrets

import "errors"

// These errors say why the secrets cannot be restored in an edited text. They are worded for the model that made the edit.
var (
	ErrForeignMask = errors.New("a mask stands for a secret that you cannot see, and must not be written outside " +
		"the file that holds it; if that is this file, read it again")
	ErrUncovered     = errors.New("this would put a masked secret where it is no longer known for one; keep it under a secret's name")
	ErrAmbiguousMask = errors.New("the file holds both a secret and the very text of its mask, so an edit could damage it")
)

// Editable is a file with its secrets masked. The masked text can be edited, and Restore then puts the secrets back.
type Editable struct {
	// Text is the masked text.
	Text string

	path   string
	masker Masker
	// originals maps each mask in Text to the text that it replaced.
	originals map[string]string
	ambiguous bool
}

// Restore puts the file's secrets back into an edited copy of Text. It refuses a mask that does not belong to this
// file, and an edit that moves a secret to where it would not be masked the next time the file is read.
func (e Editable) Restore(edited string) (string, error) {
	if e.ambiguous {
		return "", ErrAmbiguousMask
	}
	var restored []byte
	var places []Span
	copied := 0
	for _, span := range Masks(edited) {
		mask := edited[span.Start:span.End]
		original, isOwn := e.originals[mask]
		if !isOwn {
			return "", ErrForeignMask
		}
		restored = append(restored, edited[copied:span.Start]...)
		if original != mask {
			places = append(places, Span{Start: len(restored), End: len(restored) + len(original)})
		}
		restored, copied = append(restored, original...), span.End
	}
	text := string(restored) + edited[copied:]
	hidden, _ := e.masker.spans(newDocument(e.path, text), text)
	for _, place := range places {
		if !place.Overlaps(hidden) {
			return "", ErrUncovered
		}
	}
	return text, nil
}

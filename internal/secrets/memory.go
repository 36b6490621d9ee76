package secrets

import "sync"

// Memory masks the texts of one conversation. It remembers each secret, so that a value has the same mask in every
// text, and no two values share a mask. It is safe for concurrent use.
type Memory struct {
	mu     sync.Mutex
	masker Masker
}

// NewMemory starts from what a masker knows.
func NewMemory(masker Masker) *Memory { return &Memory{masker: masker} }

// Add is [Masker.With].
func (m *Memory) Add(values ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.masker = m.masker.With(values...)
}

// Text is [Masker.Text].
func (m *Memory) Text(text string) string { return m.File("", text).Text }

// Prompt is [Masker.Prompt].
func (m *Memory) Prompt(text string) string { return m.mask(newPrompt(text), text).Text }

// File is [Masker.File], for a file that may then be edited.
func (m *Memory) File(path, text string) Editable { return m.mask(newDocument(path, text), text) }

func (m *Memory) mask(d *document, text string) Editable {
	m.mu.Lock()
	defer m.mu.Unlock()
	masked, values, knowing := m.masker.mask(d, text)
	m.masker = knowing
	e := Editable{Text: masked, path: d.path, masker: knowing, originals: map[string]string{}}
	for _, value := range values {
		e.originals[knowing.masks[value]] = value
	}
	// A manual or a stored report may already contain the text of a mask. Restore must leave that text as it is.
	for _, mask := range maskForm.FindAllString(text, -1) {
		original, taken := e.originals[mask]
		e.ambiguous = e.ambiguous || taken && original != mask
		e.originals[mask] = mask
	}
	return e
}

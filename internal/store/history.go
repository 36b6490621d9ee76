package store

import (
	"encoding/json"
	"os"
	"slices"
)

const (
	maxHistoryLines     = 500
	maxHistoryLineBytes = 8 << 10
	// The format's version is in the name, so that no release writes over another's.
	historyName = "history-v1.json"
)

// History returns the lines last typed at the prompt, oldest first.
func (w Workspace) History() (lines []string) {
	data, _ := os.ReadFile(w.Path(historyName))
	_ = json.Unmarshal(data, &lines) // a missing or damaged file means no history
	return lines
}

// Remember adds a line to the history, unless it is very long or repeats the last one.
func (w Workspace) Remember(line string) error {
	if len(line) > maxHistoryLineBytes {
		return nil
	}
	lines := slices.Compact(append(w.History(), line))
	if len(lines) > maxHistoryLines {
		lines = lines[len(lines)-maxHistoryLines:]
	}
	data, err := json.Marshal(lines)
	if err != nil {
		return err
	}
	return WritePrivate(w.Path(historyName), data)
}

package activity

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/internal/store"
)

// Log is a file with one [Record] on each line. Several runs may use it at once.
type Log struct{ path string }

// LogIn returns the log in the user's orangu folder.
func LogIn(home string) Log { return Log{path: store.Home(home).Data("activity.jsonl")} }

// Append adds a record.
func (l Log) Append(record Record) error {
	record.Version = version
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return store.AppendLine(l.path, line)
}

// Read returns the records, and counts those that are damaged or newer than this program.
func (l Log) Read() (records []Record, unread int, err error) {
	data, err := os.ReadFile(l.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, err
	}
	for line := range strings.Lines(bom.Decode(data)) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var record Record
		if json.Unmarshal([]byte(line), &record) != nil || record.Version != version {
			unread++
			continue
		}
		records = append(records, record)
	}
	return records, unread, nil
}

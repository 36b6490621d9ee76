package schedule

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/orangu/orangu/internal/textfile"
)

const maxBytes = 1 << 20

// Path is the crontab in the user's orangu folder.
func Path(home string) string { return filepath.Join(home, "schedule") }

// Read parses the user's crontab. A missing file means no jobs.
func Read(home string) (jobs []Job, bad []BadLine, err error) {
	text, err := textfile.Read(Path(home), maxBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	jobs, bad = Parse(text)
	return jobs, bad, nil
}

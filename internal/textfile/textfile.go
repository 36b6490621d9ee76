// Package textfile reads the files that users name: configuration, reports and cases. Such a file may be a pipe, may be
// huge, or may be saved as UTF-16, and [Read] handles each case.
package textfile

import (
	"fmt"
	"io"
	"os"

	"github.com/orangu/orangu/internal/bom"
)

// Read returns a file's text, decoded according to its byte order mark if it has one. It refuses a file of more than
// limit bytes.
func Read(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s is over the limit of %d MiB", path, limit>>20)
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return "", tooLarge
	}
	// A pipe has no size, so the reading is bounded too.
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(data)) > limit {
		return "", tooLarge
	}
	return bom.Decode(data), nil
}

package clone

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/schemas"
)

const maxReportBytes = 512 << 20

// ReadReport reads a report from elsewhere. It refuses one that is invalid,
// from a newer orangu, or whose stated verdict does not follow from its content.
func ReadReport(path string) (*review.Report, error) {
	return readReport(path, func(data []byte) error { return schemas.Validate(schemas.Report, data) })
}

func readReport(path string, validate func(data []byte) error) (*review.Report, error) {
	text, err := textfile.Read(path, maxReportBytes)
	if err != nil {
		return nil, err
	}
	data := []byte(text)
	var report *review.Report
	err = json.Unmarshal(data, &report)
	if err == nil && report == nil {
		err = errors.New("it is null")
	}
	if err == nil {
		err = validate(data)
	}
	if err != nil {
		const longest = 400
		why := safe.Clip(strings.Join(strings.Fields(err.Error()), " "), longest)
		return nil, fmt.Errorf("%s is not a valid report: %s", path, why)
	}
	return report, nil
}

package explore

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/internal/atomicfile"
	"github.com/orangu/orangu/review/project"
)

// RecordOmissions remembers which files a project's index leaves out. It reports whether the user should be told, which
// is when the list is not empty and has changed since last time.
func RecordOmissions(p *project.Project, omitted []graph.Omitted) (isNews bool) {
	record := p.DataPath("omitted")
	if len(omitted) == 0 {
		_ = os.Remove(record) // usually there is no record
		return false
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", omitted))
	if last, err := os.ReadFile(record); err == nil && bytes.Equal(last, digest[:]) {
		return false
	}
	_ = atomicfile.Write(record, digest[:]) // without the record, the user is only told again
	return true
}

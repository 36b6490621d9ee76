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

// RecordOmissions remembers which files a project's index leaves out. It reports whether the user should be told:
// there are some, and they are not the same as last time.
func RecordOmissions(p *project.Project, omitted []graph.Omitted) (isNews bool) {
	record := p.DataPath("omitted")
	if len(omitted) == 0 {
		_ = os.Remove(record) // mostly there is none
		return false
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", omitted))
	if last, err := os.ReadFile(record); err == nil && bytes.Equal(last, digest[:]) {
		return false
	}
	_ = atomicfile.Write(record, digest[:]) // without the record, the user is only told again
	return true
}

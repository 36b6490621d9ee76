package sarif

import (
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

// dialect is how a tool's logs depart from the standard. The same numbers mean something else in another tool's log,
// so only the tool's name can tell.
type dialect struct {
	// knowsNoColumns is for a tool that writes 1 for every column. Its last line belongs to the region,
	// and where it knows no line either, it writes 1:1 to 1:1.
	knowsNoColumns bool
	// baseMayBeFile is for a tool that, when run on a single file, writes that file's path as the base folder, so the
	// name appears twice.
	baseMayBeFile bool
}

func dialectOf(tool string) dialect {
	switch name := strings.ToLower(tool); {
	case strings.Contains(name, "trivy"):
		return dialect{knowsNoColumns: true, baseMayBeFile: true}
	case strings.Contains(name, "grype"):
		return dialect{knowsNoColumns: true}
	default:
		return dialect{}
	}
}

// linesOf returns a region's first and last line, or 0 and 0 if it means the entire file.
func (d dialect) linesOf(region sarif.Region) (first, last int) {
	first = max(value(region.StartLine), 0)
	last = max(value(region.EndLine), first)
	endsAtLineStart := value(region.EndColumn) == 1
	switch {
	case d.knowsNoColumns && endsAtLineStart && last == 1:
		return 0, 0
	// The end column is exclusive, so a region that ends at column 1 does not include that line.
	case !d.knowsNoColumns && endsAtLineStart && last > first:
		return first, last - 1
	default:
		return first, last
	}
}

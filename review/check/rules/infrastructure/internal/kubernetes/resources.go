package kubernetes

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/yamltree"
)

var (
	quantity = regexp.MustCompile(`^([\d.]+)([A-Za-z]*)$`)
	units    = map[string]float64{
		"m": 1e-3, "": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40,
	}
)

// rounding is a tolerance for floating-point error, without which 700m would count as more than 0.7.
const rounding = 1 + 1e-9

func checkResources(faults *format.Faults, c container) {
	for _, resource := range []string{"cpu", "memory"} {
		request, limit := c.Get("resources", "requests", resource), c.Get("resources", "limits", resource)
		subject := c.subject + ", " + resource
		requested, hasRequest := amountOf(request)
		limited, hasLimit := amountOf(limit)
		switch {
		case resource == "memory" && hasLimit && isMistakenUnit(limit, limited):
			faults.Add(badResources, limit.Line(), subject)
		case resource == "memory" && hasRequest && isMistakenUnit(request, requested):
			faults.Add(badResources, request.Line(), subject)
		case hasRequest && hasLimit && requested > limited*rounding:
			faults.Add(badResources, request.Line(), subject)
		}
	}
}

// isMistakenUnit reports whether an amount of memory such as 512m (millibytes) was probably meant as 512Mi. Large
// amounts such as 1288490188800m are accepted, since that is how the cluster itself writes 1.2Gi.
func isMistakenUnit(memory yamltree.Node, bytes float64) bool {
	return strings.HasSuffix(memory.Text(), "m") && bytes < units["Mi"]
}

func amountOf(value yamltree.Node) (amount float64, ok bool) {
	parts := quantity.FindStringSubmatch(value.Text())
	if parts == nil {
		return 0, false
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	unit, isKnown := units[parts[2]]
	return number * unit, err == nil && isKnown
}

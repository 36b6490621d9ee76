package fix

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/project"
)

// A shorter line, such as a brace or a bare return, is in any file.
const shortestTellingLine = 8

// refuseHidden refuses a new review if a fault may only have moved to where that review does not look for it:
// into a file that git or policy ignores, that is skipped, or that is not asked about the fault's category.
func refuseHidden(tree files.Tree, last *review.Report, plan *project.Plan, written []string) error {
	planned := map[string]change.Item{}
	for i, item := range plan.Items() {
		// Some files are skipped only once their content has been seen.
		if _, isWritten := slices.BinarySearch(written, item.Path()); isWritten && plan.Read(i).Skip != "" {
			item.Categories = nil
		}
		planned[item.Path()] = item
	}
	faults := slices.DeleteFunc(export.Findings(last), func(found export.Located) bool { return !found.Blocks() })
	for _, name := range written {
		item, gitSeesIt := planned[name]
		for _, fault := range faults {
			if name == fault.File.Path || item.Skip == "" && slices.Contains(item.Categories, fault.Category) {
				continue
			}
			// Builds and installs fill ignored folders with code, so there the language alone says nothing.
			isSameKind := path.Ext(name) == path.Ext(fault.File.Path) && !change.IsLockFile(name)
			isAlike := isSameKind && (gitSeesIt || isGone(tree, fault.File.Path))
			if isAlike || holdsFault(tree, name, fault.Finding) {
				return fmt.Errorf("the fault in %s may only have moved to %s, where a new review would not look for it; "+
					"undo that, and mend it in place", fault.File.Path, name)
			}
		}
	}
	return nil
}

func isGone(tree files.Tree, name string) bool {
	_, err := os.Lstat(filepath.Join(tree.Dir, name))
	return err != nil
}

// holdsFault reports whether a file holds the first line of a finding. One on a whole file could be anywhere.
func holdsFault(tree files.Tree, name string, finding review.Finding) bool {
	content, err := tree.Read(name)
	if err != nil || strings.Contains(content, "\x00") {
		return false
	}
	if finding.Source == nil {
		return !change.IsLockFile(name)
	}
	lines := finding.Source.Lines
	line := strings.TrimSpace(lines[min(finding.Line-finding.Source.StartLine, len(lines)-1)])
	// The report's copy of the line may be cut short, or have a secret masked.
	line, _, _ = strings.Cut(strings.TrimSuffix(line, "…"), secrets.Mask)
	return len(line) >= shortestTellingLine && strings.Contains(content, line)
}

package trust

import (
	"regexp"
	"strings"
)

// keyFolders matches folders of credentials.
// They are excluded even if git tracks them, since some people keep their home folder in git.
var keyFolders = regexp.MustCompile(`(?i)(^|/)\.(ssh|gnupg|aws|kube)/`)

// HoldsKeys reports whether a path in the tree is inside a folder of credentials.
// Such files must never be sent to a model.
func HoldsKeys(path string) bool {
	isHidden := strings.HasPrefix(path, ".") || strings.Contains(path, "/.")
	return isHidden && keyFolders.MatchString(path)
}

package trust

import (
	"regexp"
	"strings"
)

// keyFolders hold credentials, whether or not git ignores them. Some people keep their home folder in git.
var keyFolders = regexp.MustCompile(`(?i)(^|/)\.(ssh|gnupg|aws|kube)/`)

// HoldsKeys reports whether a path in the tree lies in a folder of credentials, from which no model may be sent anything.
func HoldsKeys(path string) bool {
	isHidden := strings.HasPrefix(path, ".") || strings.Contains(path, "/.")
	return isHidden && keyFolders.MatchString(path)
}

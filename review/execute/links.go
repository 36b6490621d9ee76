package execute

import (
	"path"
	"strings"
)

// maxTargetBytes is the longest link target that both Linux and macOS accept.
const maxTargetBytes = 1023

// link is a symbolic link of a tree.
type link struct{ path, target string }

// staysInside reports whether the link is valid and can never lead out of the tree. folders is the set of the tree's
// real folders.
//
// A ".." in the target is allowed only from a real folder: after a link or a missing name, ".." could be anywhere.
// Every other step goes down, or follows a link that has passed this same test, so no chain of links leads out either.
func (l link) staysInside(folders map[string]bool) bool {
	isValid := l.target != "" && len(l.target) <= maxTargetBytes && !strings.Contains(l.target, "\x00")
	if !isValid || path.IsAbs(l.target) {
		return false
	}
	at := path.Dir(l.path)
	for step := range strings.SplitSeq(l.target, "/") {
		if step == ".." && (at == "." || !folders[at]) {
			return false
		}
		at = path.Join(at, step)
	}
	return true
}

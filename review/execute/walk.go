package execute

// This file has the two traversals that the runners use to find what a change can affect.

import (
	"path"
	"slices"
)

// FoldersAbove lists the folders that contain a file, from its own to the top of the project.
func FoldersAbove(file string) (folders []string) {
	for file != path.Dir(file) {
		file = path.Dir(file)
		folders = append(folders, file)
	}
	return folders
}

// Reachable returns the starts and every node reachable from them through next, each once, in breadth-first order.
func Reachable(next func(node string) []string, starts ...string) (reached []string) {
	isReached := map[string]bool{}
	for waiting := slices.Clone(starts); len(waiting) > 0; waiting = waiting[1:] {
		if node := waiting[0]; !isReached[node] {
			isReached[node] = true
			reached = append(reached, node)
			waiting = append(waiting, next(node)...)
		}
	}
	return reached
}

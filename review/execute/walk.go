package execute

// This file holds the two walks by which every runner finds what a change can affect.

import (
	"path"
	"slices"
)

// FoldersAbove lists the folders that hold a file, from its own to the top of the project.
func FoldersAbove(file string) (folders []string) {
	for file != path.Dir(file) {
		file = path.Dir(file)
		folders = append(folders, file)
	}
	return folders
}

// Reachable gives the starts and all that follows from them, each once, the nearest first.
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

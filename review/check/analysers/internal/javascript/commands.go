package javascript

// This file lets the compiler read a script whose name has no extension.

import (
	"crypto/rand"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// commandEnding is the suffix added to an extensionless script's name in the copy. It is random, so that it cannot
// collide with an import or a file.
type commandEnding string

func newCommandEnding() commandEnding { return commandEnding("." + rand.Text() + ".js") }

// addTo hard-links each extensionless target to a name with this suffix, and returns a workspace that lists the new names.
func (e commandEnding) addTo(in *tool.Workspace, root *os.Root) (*tool.Workspace, error) {
	commands := slices.DeleteFunc(slices.Clone(in.Targets), func(file string) bool { return path.Ext(file) != "" })
	if len(commands) == 0 {
		return in, nil
	}
	for _, file := range commands {
		if err := root.Link(file, file+string(e)); err != nil {
			return nil, err
		}
	}
	renamed := *in
	for _, list := range []*[]string{&renamed.Targets, &renamed.Files, &renamed.Changed} {
		*list = slices.Clone(*list)
		for i, file := range *list {
			if has(commands, file) {
				(*list)[i] += string(e)
			}
		}
		slices.Sort(*list)
	}
	return &renamed, nil
}

// removeFrom restores the scripts' original names in the compiler's output.
func (e commandEnding) removeFrom(output tool.Output) tool.Output {
	own := strings.NewReplacer(string(e), "").Replace
	for _, diagnostics := range [][]tool.Diagnostic{output.Diagnostics, output.Unfounded} {
		for i, next := range diagnostics {
			diagnostics[i].Path, diagnostics[i].Message = own(next.Path), own(next.Message)
			for j, place := range next.Related {
				next.Related[j].Path = own(place.Path)
			}
		}
	}
	for i, file := range output.Foreign {
		output.Foreign[i] = own(file)
	}
	unread := map[string]string{}
	for file, reason := range output.Unread {
		unread[own(file)] = reason
	}
	output.Unread = unread
	return output
}

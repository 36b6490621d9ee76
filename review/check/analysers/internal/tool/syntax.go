package tool

import (
	"context"

	"github.com/orangu/orangu/graph/parse"
)

// EachTree implements Tool.Run for a tool that judges each target by its syntax tree. A target that does not parse is
// marked unread.
func (w *Workspace) EachTree(ctx context.Context, language *parse.Language, judge func(path string, tree *parse.Tree) []Diagnostic) (Output, error) {
	output := Output{Unread: map[string]string{}}
	for _, path := range w.Targets {
		if err := ctx.Err(); err != nil {
			return Output{}, err
		}
		content, err := w.ReadPlain(path)
		if err != nil {
			return Output{}, err
		}
		tree, omission := language.Syntax(string(content))
		if omission != "" || tree.HasError() {
			output.Unread[path] = "Our grammar cannot parse it."
			continue
		}
		output.Diagnostics = append(output.Diagnostics, judge(path, tree)...)
	}
	return output, nil
}

// Texts returns the content of each file in the copy, as [Workspace.ReadPlain] does.
func (w *Workspace) Texts() (map[string]string, error) {
	texts := make(map[string]string, len(w.Files))
	for _, path := range w.Files {
		content, err := w.ReadPlain(path)
		if err != nil {
			return nil, err
		}
		texts[path] = string(content)
	}
	return texts, nil
}

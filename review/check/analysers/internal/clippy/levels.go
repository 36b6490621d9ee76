package clippy

// This file keeps a change from turning lints off in a manifest or in Cargo's flags. The build needs the change's own
// versions of those files, so the levels are given on the command line, where they override both.

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/orangu/orangu/internal/bom"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/execute/rust"
)

type lintTable struct {
	// Workspace is set if the package inherits its workspace's lints.
	Workspace bool
	Clippy    map[string]any
}

var (
	// allowedByFlag matches a lint that Cargo's configuration allows, whether its flags are one string or a list.
	allowedByFlag = regexp.MustCompile(`(?:-A|--allow)[=\s",']*(clippy::[\w-]+)`)
	comment       = regexp.MustCompile(`#.*`)
)

// levels returns the options that turn on the reported lints, except for those that the base's settings allow.
func levels(in *tool.Workspace, folder, root string) []string {
	options := []string{"-Wclippy::" + correctness, "-Wclippy::" + suspicious}
	own, _, isOld := lintsBefore(in, folder)
	if own.Workspace || !isOld {
		_, own, _ = lintsBefore(in, root)
	}
	names := slices.Sorted(maps.Keys(own.Clippy))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(priorityOf(own.Clippy[a]), priorityOf(own.Clippy[b])) })
	for _, name := range names {
		option := "-W"
		if table, _ := own.Clippy[name].(map[string]any); own.Clippy[name] == "allow" || table["level"] == "allow" {
			option = "-A"
		}
		options = append(options, option+"clippy::"+name)
	}
	for _, name := range []string{".cargo/config", ".cargo/config.toml"} {
		content, _ := in.Before(path.Join(root, name)) // most projects have neither
		for _, match := range allowedByFlag.FindAllSubmatch(comment.ReplaceAll(content, nil), -1) {
			options = append(options, "-A"+string(match[1]))
		}
	}
	return options
}

func priorityOf(setting any) int64 {
	table, _ := setting.(map[string]any)
	priority, _ := table["priority"].(int64)
	return priority
}

// lintsBefore reads the base's manifest in a folder.
func lintsBefore(in *tool.Workspace, folder string) (ofPackage, ofWorkspace lintTable, isThere bool) {
	var manifest struct {
		Lints     lintTable
		Workspace struct{ Lints lintTable }
	}
	content, err := in.Before(path.Join(folder, rust.Manifest))
	isThere = err == nil && toml.Unmarshal([]byte(bom.Decode(content)), &manifest) == nil
	return manifest.Lints, manifest.Workspace.Lints, isThere
}

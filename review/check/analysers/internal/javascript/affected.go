package javascript

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph/imports"
	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/execute/nodejs"
)

// enoughFiles limits the search for files that import a changed file only indirectly. In most projects, an unlimited
// search would reach nearly every file.
const enoughFiles = 200

// affected lists every file that imports a changed file, directly or through re-exports, and then indirect importers,
// nearest first, up to enoughFiles.
func affected(_ context.Context, head *tool.Workspace) ([]string, error) {
	if slices.ContainsFunc(head.Changed, func(file string) bool { return mayDeclareGlobals(head, file) }) {
		return head.Files, nil
	}
	importers := importersIn(head)
	reached := map[string]bool{}
	for nearest := head.Changed; len(nearest) > 0; {
		isDirect := len(reached) == 0
		var next []string
		for _, file := range withReExporters(nearest, importers) {
			for _, by := range importers[file] {
				// Only type errors can spread to an indirect importer, and types are not checked in JavaScript.
				isWanted := isDirect || len(reached) < enoughFiles && typeScriptFile.MatchString(by.file)
				if isWanted && !reached[by.file] {
					reached[by.file] = true
					next = append(next, by.file)
				}
			}
		}
		nearest = next
	}
	return slices.Collect(maps.Keys(reached)), nil
}

func mayDeclareGlobals(in *tool.Workspace, file string) bool {
	before, _ := in.Before(file) // a file that the change adds has declared nothing
	return declarationFile.MatchString(file) || strings.Contains(string(before)+in.Text(file), "declare global")
}

// importer is a file that imports another.
type importer struct {
	file       string
	isReExport bool
}

func withReExporters(files []string, importers map[string][]importer) []string {
	all, isListed := slices.Clone(files), map[string]bool{}
	for i := 0; i < len(all); i++ {
		for _, by := range importers[all[i]] {
			if by.isReExport && !isListed[by.file] {
				isListed[by.file] = true
				all = append(all, by.file)
			}
		}
	}
	return all
}

// importersIn returns each file's importers. For a deleted file, those are the files that still import it.
func importersIn(in *tool.Workspace) map[string][]importer {
	layout := imports.Layout{
		Paths:     slices.Compact(slices.Sorted(slices.Values(slices.Concat(in.Paths, in.Changed)))),
		Manifests: map[string]parse.Links{},
	}
	for _, file := range layout.Paths {
		text := textOfManifest(in, file)
		if text != "" {
			layout.Manifests[file], _ = imports.ReadManifest(file, text) // the compiler cannot use a broken manifest either
		}
	}
	resolver := imports.NewResolver(layout)
	importers := map[string][]importer{}
	for _, file := range in.Files {
		// The resolver knows a file's language by its extension.
		from := strings.TrimSuffix(file, path.Ext(file)) + extensionOf(file)
		for name, isReExport := range importsOf(in.Text(file)) {
			if target := resolver.Find(from, name); target != "" {
				importers[target] = append(importers[target], importer{file, isReExport})
			}
		}
	}
	return importers
}

// textOfManifest returns a package.json or a tsconfig.json as the compiler will see it, and "" for any other file.
func textOfManifest(in *tool.Workspace, file string) string {
	switch {
	case !imports.IsManifest(file):
		return ""
	case path.Base(file) == nodejs.ManifestName:
		return withSourceEntries(in, file)
	}
	return in.OwnText(file)
}

var quotedName = regexp.MustCompile(`^\s*\(?\s*["']([^"'\n]+)["']`)

// importsOf returns the module names that a text seems to import, each with whether it may be re-exported. It uses a
// text search, since parsing every file would take longer than checking the few that are found.
func importsOf(text string) map[string]bool {
	names := map[string]bool{}
	for _, keyword := range []string{"from", "import", "require"} {
		for rest := text; ; {
			before, after, isFound := strings.Cut(rest, keyword)
			if !isFound {
				break
			}
			if match := quotedName.FindStringSubmatch(after[:min(len(after), 300)]); match != nil {
				names[match[1]] = names[match[1]] || keyword == "from" && strings.LastIndex(before, "export") > strings.LastIndex(before, "import")
			}
			rest = after
		}
	}
	return names
}

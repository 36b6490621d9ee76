package golang

// This file works out which files a change can break.

import (
	"context"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"

	"github.com/orangu/orangu/review/check/analysers/internal/golang/load"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// affected lists the files of the changed packages. If a package removed or altered a declaration that importers can see, it
// adds the packages that import it, directly or indirectly. If a go.mod lost or altered a line, it adds the entire module.
func affected(ctx context.Context, head *tool.Workspace) ([]string, error) {
	loader := load.New(projectOf(head))
	byFolder := map[string][]string{}
	for _, file := range head.Files {
		if isGo(file) {
			byFolder[path.Dir(file)] = append(byFolder[path.Dir(file)], file)
		}
	}
	var files, altered []string
	changed := map[string][]string{}
	for _, file := range head.Changed {
		if isGo(file) {
			changed[path.Dir(file)] = append(changed[path.Dir(file)], file)
		} else if altersBuild(head, file) {
			files = append(files, slices.DeleteFunc(slices.Clone(loader.Below(path.Dir(file))), func(file string) bool { return !isGo(file) })...)
		}
	}
	for folder, own := range changed {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		files = append(files, byFolder[folder]...)
		if altersInterface(head, byFolder[folder], own) {
			altered = append(altered, folder)
		}
	}
	if len(altered) == 0 {
		return files, nil
	}
	importers, err := importersByPath(ctx, head)
	if err != nil {
		return nil, err
	}
	for folder := range reachedFrom(altered, loader, importers) {
		files = append(files, byFolder[folder]...)
	}
	return files, nil
}

func isGo(file string) bool { return path.Ext(file) == ".go" }

func includes(all, some map[string]bool) bool {
	for member := range some {
		if !all[member] {
			return false
		}
	}
	return true
}

// altersInterface reports whether a package removed or altered something that its importers can see. files are the
// package's files after the change, and changed are those that the change touches.
func altersInterface(head *tool.Workspace, files, changed []string) bool {
	if !slices.ContainsFunc(changed, func(file string) bool { return !load.IsTest(file) }) {
		return false
	}
	after := map[string][]byte{}
	for _, file := range files {
		if text, err := head.Read(file); err == nil && !load.IsTest(file) {
			after[file] = text
		}
	}
	before := maps.Clone(after)
	for _, file := range changed {
		delete(before, file)
		if text, err := head.Before(file); err == nil && !load.IsTest(file) {
			before[file] = text
		}
	}
	return len(after) == 0 || !includes(load.Interface(after), load.Interface(before))
}

// importersByPath lists the files that import each package.
func importersByPath(ctx context.Context, head *tool.Workspace) (map[string][]string, error) {
	importers := map[string][]string{}
	for _, file := range head.Files {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if !isGo(file) {
			continue
		}
		text, err := head.Read(file)
		if err != nil {
			return nil, err
		}
		// A file with a syntax error still has the imports that come before it.
		syntax, _ := parser.ParseFile(token.NewFileSet(), file, text, parser.ImportsOnly|parser.SkipObjectResolution)
		for _, spec := range syntax.Imports {
			importers[load.PathOf(spec)] = append(importers[load.PathOf(spec)], file)
		}
	}
	return importers, nil
}

// reachedFrom returns the folders that import any of the given folders, directly or indirectly.
func reachedFrom(folders []string, loader *load.Loader, importers map[string][]string) map[string]bool {
	reached, isFollowed := map[string]bool{}, map[string]bool{}
	for len(folders) > 0 {
		next := folders[0]
		folders = folders[1:]
		if isFollowed[next] {
			continue
		}
		isFollowed[next] = true
		for _, file := range importers[loader.ImportPath(next)] {
			reached[path.Dir(file)] = true
			if !load.IsTest(file) {
				folders = append(folders, path.Dir(file))
			}
		}
	}
	return reached
}

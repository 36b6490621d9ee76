package graph

// This file reads the files that say what an import's name means: go.mod, package.json and tsconfig.json.

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/mod/modfile"

	"github.com/orangu/orangu/graph/parse"
)

const (
	goManifest   = "go.mod"
	nodeManifest = "package.json"
)

var compilerSettings = regexp.MustCompile(`^[jt]sconfig(\.[\w.-]+)?\.json$`)

func isManifest(file string) bool {
	name := path.Base(file)
	return name == goManifest || name == nodeManifest || strings.HasSuffix(name, ".json") && compilerSettings.MatchString(name)
}

// readManifest takes what it can. A file that is not valid names nothing, and the imports that need it stay unresolved.
func readManifest(file, text string) parse.Links {
	if path.Base(file) == goManifest {
		return parse.Links{Package: modfile.ModulePath([]byte(text))}
	}
	// A tsconfig.json may have comments and trailing commas.
	data, _ := hujson.Standardize([]byte(text))
	if path.Base(file) == nodeManifest {
		return readPackage(data)
	}
	return readCompilerSettings(data)
}

func readCompilerSettings(data []byte) (links parse.Links) {
	var settings struct {
		Extends         json.RawMessage
		CompilerOptions struct {
			BaseURL *string
			Paths   map[string][]string
		}
	}
	_ = json.Unmarshal(data, &settings)
	for _, base := range stringsIn(settings.Extends) {
		links.Imports = append(links.Imports, parse.Import{Path: base})
	}
	options := settings.CompilerOptions
	if options.BaseURL != nil {
		links.BaseFolder = path.Join(".", *options.BaseURL)
	}
	for _, pattern := range slices.Sorted(maps.Keys(options.Paths)) {
		links.Aliases = append(links.Aliases, parse.Alias{Pattern: pattern, Targets: options.Paths[pattern]})
	}
	return links
}

func readPackage(data []byte) parse.Links {
	var manifest struct {
		Name, Source, Types, Module, Main string
		Exports                           json.RawMessage
		Imports                           map[string]json.RawMessage
	}
	_ = json.Unmarshal(data, &manifest)
	var subpaths map[string]json.RawMessage
	_ = json.Unmarshal(manifest.Exports, &subpaths) // it may be one path instead
	maps.DeleteFunc(subpaths, func(key string, _ json.RawMessage) bool { return !strings.HasPrefix(key, ".") })

	links := parse.Links{Package: manifest.Name}
	add := func(pattern string, targets ...string) {
		links.Aliases = append(links.Aliases, parse.Alias{Pattern: pattern, Targets: withSources(targets)})
	}
	for _, subpath := range slices.Sorted(maps.Keys(subpaths)) {
		add(manifest.Name+subpath[1:], stringsIn(subpaths[subpath])...)
	}
	if len(subpaths) == 0 {
		add(manifest.Name, stringsIn(manifest.Exports)...)
	}
	add(manifest.Name, manifest.Source, manifest.Module, manifest.Main, manifest.Types, "src/index", "index")
	add(manifest.Name+"/*", "*", "src/*")
	for _, name := range slices.Sorted(maps.Keys(manifest.Imports)) {
		add(name, stringsIn(manifest.Imports[name])...)
	}
	return links
}

// stringsIn gives each string of a JSON value, however deep, without the keys.
func stringsIn(value json.RawMessage) (found []string) {
	var (
		text   string
		list   []json.RawMessage
		object map[string]json.RawMessage
	)
	switch {
	case json.Unmarshal(value, &text) == nil:
		return []string{text}
	case json.Unmarshal(value, &object) == nil:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			list = append(list, object[key])
		}
	default:
		_ = json.Unmarshal(value, &list) // anything else holds no string
	}
	for _, item := range list {
		found = append(found, stringsIn(item)...)
	}
	return found
}

var builtFolder = regexp.MustCompile(`^(dist|build|lib|out|distribution)/((esm?|cjs|types)/)?`)

// withSources puts before each built file the place where its source would usually be, since that is what a repository holds.
func withSources(targets []string) (all []string) {
	for _, target := range targets {
		if target == "" {
			continue
		}
		target = strings.TrimSuffix(path.Clean(target), ".d.ts")
		if builtFolder.MatchString(target) {
			all = append(all, builtFolder.ReplaceAllString(target, "src/"), builtFolder.ReplaceAllString(target, "source/"))
		}
		all = append(all, target)
	}
	return all
}

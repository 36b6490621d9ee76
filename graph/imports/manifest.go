package imports

// This file reads the files that say what an import's name means: go.mod, package.json and tsconfig.json.

import (
	"bytes"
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
	goManifest       = "go.mod"
	nodeManifest     = "package.json"
	maxSettingsBytes = 256 << 10
)

// compilerSettings matches tsconfig.json and jsconfig.json, and the usual names of the base files that they extend.
var compilerSettings = regexp.MustCompile(`(^|/)([jt]sconfig([.-][\w.-]+)?|(tsconfig|typescript-config)/[\w.-]+)\.json$`)

// IsManifest reports whether a file of this name bears on what imports mean.
func IsManifest(file string) bool {
	name := path.Base(file)
	mayBeSettings := strings.HasSuffix(name, ".json") && strings.Contains(file, "config")
	return name == goManifest || name == nodeManifest || mayBeSettings && compilerSettings.MatchString(file)
}

// ReadManifest reads a file that [IsManifest] accepts.
//
// It reports why compiler settings could not be read, since the imports that need them then stay unresolved. From other
// manifests it silently takes what it can: many projects keep broken ones as fixtures.
func ReadManifest(file, text string) (parse.Links, parse.Omission) {
	switch {
	case path.Base(file) == goManifest:
		return parse.Links{Package: modfile.ModulePath([]byte(text))}, ""
	case path.Base(file) == nodeManifest:
		return readPackage([]byte(text)), ""
	// The library below recurses without a bound.
	case len(text) > maxSettingsBytes:
		return parse.Links{}, parse.TooLarge
	}
	// A tsconfig.json may have comments and trailing commas. The library wants each comment to end its line.
	data, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return parse.Links{}, parse.Unexpected
	}
	// A path may have Windows' separators.
	return readCompilerSettings(bytes.ReplaceAll(data, []byte(`\\`), []byte("/"))), ""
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
	links.Extends = stringsIn(settings.Extends)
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

// stringsIn returns each string of a JSON value, however deep, without the keys.
func stringsIn(value json.RawMessage) (found []string) {
	var walk func(any)
	walk = func(decoded any) {
		switch decoded := decoded.(type) {
		case string:
			found = append(found, decoded)
		case []any:
			for _, item := range decoded {
				walk(item)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(decoded)) {
				walk(decoded[key])
			}
		}
	}
	var decoded any
	_ = json.Unmarshal(value, &decoded) // an absent value has no strings
	walk(decoded)
	return found
}

var builtFolder = regexp.MustCompile(`^(dist|build|lib|out|distribution)/((esm?|cjs|types)/)?`)

// withSources inserts the likely source paths before each build output, such as src/a.js before dist/a.js, since a
// repository contains the sources.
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

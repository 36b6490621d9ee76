package javascript

// This file decides the options with which each file is compiled. The compiler never compiles with a project's own
// tsconfig.json, only with one that is generated here.

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/javascript/tsapi"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

var (
	configFile = regexp.MustCompile(`(^|/)[jt]sconfig([.-][^/]+)?\.json$`)
	// sharedConfig matches base configurations that a tsconfig.json may extend, such as packages/tsconfig/base.json.
	sharedConfig = regexp.MustCompile(`(^|/)([^/]*(tsconfig|ts-config|typescript)[^/]*/)[^/]+\.json$`)
)

func isCompilerSettings(file change.Side) bool {
	isNamedSo := configFile.MatchString(file.Path) || sharedConfig.MatchString(file.Path)
	return isNamedSo && path.Base(file.Path) != nodejs.ManifestName && !nodejs.IsInstalled(file.Path)
}

// depth is how much of what the compiler says about a file can be trusted.
type depth int

const (
	// namesOnly is for JavaScript, and for TypeScript that the project's settings leave out.
	namesOnly depth = iota
	// plainTypes is for TypeScript whose settings are missing, in full or in part.
	plainTypes
	allTypes
)

// config is a tsconfig.json or a jsconfig.json.
type config struct {
	tsapi.Config
	path string
	// includes is the set of its files, by absolute path.
	includes map[string]bool
}

// choice is the settings that apply to a file. config is nil if no folder above the file has any.
type choice struct {
	*config
	isIncluded bool
}

// choose returns, for each target, the nearest settings that include it, or else the nearest of all.
func choose(session *tsapi.Session, in *tool.Workspace, files []string) map[string]choice {
	byFolder := map[string][]string{}
	for _, file := range files {
		if configFile.MatchString(file) {
			byFolder[path.Dir(file)] = append(byFolder[path.Dir(file)], file)
		}
	}
	for _, names := range byFolder {
		// Prefer the shortest name: tsconfig.json is the main one, and variants such as tsconfig.build.json are mostly
		// for builds.
		slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(b, a)) })
	}
	parsed := map[string]*config{}
	chooseFor := func(target string) (nearest choice) {
		for _, folder := range execute.FoldersAbove(target) {
			for _, file := range byFolder[folder] {
				if parsed[file] == nil {
					parsed[file] = readConfig(session, in, file)
				}
				if parsed[file].includes[filepath.Join(in.Dir, target)] {
					return choice{parsed[file], true}
				}
				nearest.config = cmp.Or(nearest.config, parsed[file])
			}
		}
		return nearest
	}
	chosen := map[string]choice{}
	for _, target := range in.Targets {
		chosen[target] = chooseFor(target)
	}
	return chosen
}

func readConfig(session *tsapi.Session, in *tool.Workspace, file string) *config {
	c := &config{Config: session.Config(filepath.Join(in.Dir, file)), path: file, includes: map[string]bool{}}
	for _, name := range c.FileNames {
		c.includes[name] = true
	}
	return c
}

// adoptOwnSettings replaces the base's settings in the copy with this side's own, and returns the copy's files.
func adoptOwnSettings(in *tool.Workspace, root *os.Root) ([]string, error) {
	files := slices.DeleteFunc(slices.Clone(in.Files), func(file string) bool {
		_, isChanged := in.OwnSettings[file]
		return isChanged
	})
	for file, content := range in.OwnSettings {
		if err := root.RemoveAll(file); err != nil {
			return nil, err
		}
		if content == nil {
			continue
		}
		if err := root.MkdirAll(path.Dir(file), 0o700); err != nil {
			return nil, err
		}
		if err := root.WriteFile(file, content, 0o600); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// setup is what the files of one program share. Its settings are nil where there are none.
type setup struct {
	// judge is the base's configuration and supplies the strictness options, so that a change cannot relax them. own is
	// this side's and supplies the environment.
	judge, own   *config
	isJavaScript bool
	depth        depth
}

func setupOf(target string, base, own choice) setup {
	// If the base's settings do not include the file, use this side's. They can only add checks.
	if !base.isIncluded {
		base = own
	}
	s := setup{judge: base.config, own: own.config, isJavaScript: javaScriptFile.MatchString(target)}
	switch {
	case s.isJavaScript || base.config != nil && !base.isIncluded:
		s.depth = namesOnly
	case base.config == nil || base.IsPartial():
		s.depth = plainTypes
	default:
		s.depth = allTypes
	}
	return s
}

// program is some targets that are compiled together.
type program struct {
	setup
	targets []string
}

func planPrograms(session *tsapi.Session, in *tool.Workspace, root *os.Root) ([]*program, error) {
	base := choose(session, in, in.Files)
	own := base
	if len(in.OwnSettings) > 0 {
		files, err := adoptOwnSettings(in, root)
		if err != nil {
			return nil, err
		}
		own = choose(session, in, files)
	}
	var programs []*program
	bySetup := map[setup]*program{}
	for _, target := range in.Targets {
		s := setupOf(target, base[target], own[target])
		if bySetup[s] == nil {
			bySetup[s] = &program{setup: s}
			programs = append(programs, bySetup[s])
		}
		bySetup[s].targets = append(bySetup[s].targets, target)
	}
	return programs, nil
}

// options are the only compiler options that are ever set.
type options struct {
	tsapi.Strictness
	tsapi.Verbatim
	Lib             []string            `json:"lib"`
	JSX             string              `json:"jsx"`
	Paths           map[string][]string `json:"paths,omitempty"`
	ModuleDetection string              `json:"moduleDetection,omitempty"`
	CheckJS         bool                `json:"checkJs"`

	// The newest target and the most lenient module kind accept code written for any other, including those that
	// TypeScript has removed.
	Target               string `json:"target"`
	Module               string `json:"module"`
	NoEmit               bool   `json:"noEmit"`
	AllowUMDGlobalAccess bool   `json:"allowUmdGlobalAccess"`
}

func (s setup) options() options {
	o := options{JSX: "preserve", Target: "esnext", Module: "preserve", NoEmit: true, AllowUMDGlobalAccess: true, CheckJS: s.isJavaScript}
	if s.judge != nil && s.depth != namesOnly {
		o.Strictness = s.judge.Options.Strictness
	}
	// TypeScript 6 changed the defaults of strict and types. Use the older defaults, which produce fewer errors.
	o.Strict = cmp.Or(o.Strict, new(false))
	if s.isJavaScript {
		// Otherwise the compiler takes `module.exports = {…}` to have any property.
		o.NoImplicitAny = new(true)
	}
	var own tsapi.Environment
	if s.own != nil {
		own = s.own.Options.Environment
	}
	o.Verbatim, o.Paths, o.Lib = own.Verbatim, absolutePaths(own), []string{"esnext"}
	if o.Types == nil {
		o.Types = []string{"*"}
	}
	o.AllowJS = o.AllowJS || s.isJavaScript
	// A package's types may bring in newer parts of the standard library, so a project can rely on more than it names.
	for _, file := range own.Lib {
		o.Lib = append(o.Lib, strings.TrimSuffix(strings.TrimPrefix(file, "lib."), ".d.ts"))
	}
	if own.Lib == nil || s.depth != allTypes {
		o.Lib = append(o.Lib, "dom", "webworker.importscripts")
	}
	if own.JSX.IsAutomatic() {
		o.JSX = "react-jsx"
	}
	if own.ModuleDetection == tsapi.Force {
		o.ModuleDetection = "force"
	}
	if own.ModuleResolution == tsapi.Node10 {
		o.ResolvePackageJSONExports = new(false)
	}
	return o
}

// absolutePaths returns the paths option with absolute targets. A final "*" entry replaces baseUrl, which TypeScript 7
// removed.
func absolutePaths(own tsapi.Environment) map[string][]string {
	paths := map[string][]string{}
	for pattern, targets := range own.Paths {
		for _, target := range targets {
			if !filepath.IsAbs(target) {
				target = filepath.Join(cmp.Or(own.BaseURL, own.PathsBasePath), target)
			}
			paths[pattern] = append(paths[pattern], target)
		}
	}
	if own.BaseURL != "" {
		paths["*"] = append(paths["*"], filepath.Join(own.BaseURL, "*"))
	}
	return paths
}

// roots returns the targets, with the files that may declare something for them without being imported.
func (p *program) roots(in *tool.Workspace) []string {
	roots := map[string]bool{}
	if p.own != nil && p.depth != namesOnly {
		maps.Copy(roots, p.own.includes)
	}
	for _, file := range in.Files {
		if p.depth != allTypes && declarationFile.MatchString(file) {
			roots[filepath.Join(in.Dir, file)] = true
		}
	}
	for _, target := range p.targets {
		roots[filepath.Join(in.Dir, target)] = true
	}
	return slices.Sorted(maps.Keys(roots))
}

// write saves the program's configuration beside the project's, since packages of types are looked for from there.
func (p *program) write(in *tool.Workspace, root *os.Root) (string, error) {
	content, err := json.Marshal(struct {
		Options options  `json:"compilerOptions"`
		Files   []string `json:"files"`
	}{p.options(), p.roots(in)})
	if err != nil {
		return "", err
	}
	// A random name cannot collide with a file or a link of the project.
	file := rand.Text() + ".json"
	if p.own != nil {
		file = path.Join(path.Dir(p.own.path), file)
	}
	return filepath.Join(in.Dir, file), root.WriteFile(file, content, 0o600)
}

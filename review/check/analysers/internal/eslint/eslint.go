// Package eslint runs the project's own ESLint, which executes its configuration and its plug-ins.
package eslint

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/execute"
	"github.com/orangu/orangu/review/execute/nodejs"
)

// Tool is ESLint.
var Tool = tool.Tool{
	Name: "eslint", Version: 1, For: "JavaScript and TypeScript, under --run", Executes: true,
	Finds:    map[change.Category]string{change.Code: "known mistakes"},
	Serves:   serves,
	Settings: isSettings,
	Program:  tool.Program{Command: "node", VersionArgs: []string{"--version"}, Install: "Install it from https://nodejs.org."},
	Run:      run,
	Kinds:    kinds,
}

var (
	isSource   = tool.Named("*.js", "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx", "*.mts", "*.cts", "*.vue", "*.svelte", "*.astro")
	isSettings = tool.Named("eslint.config.*", ".eslintrc*", ".eslintignore", "eslint-suppressions.json")
)

// serves excludes ESLint's configuration files, because the copy that is linted has the base's versions of them.
func serves(file change.Side) bool {
	return isSource(file) && !isSettings(file) && !nodejs.IsInstalled(file.Path)
}

// configuration is where ESLint is started for some files.
type configuration struct {
	folder string
	// isLegacy is set for an .eslintrc, which ESLint 9 reads only if it is told to.
	isLegacy bool
}

// configurationOf returns the nearest flat configuration above a file, or else the outermost legacy one in the file's
// package, since the .eslintignore is beside that one.
func configurationOf(in *execute.Workspace, packages *nodejs.Packages, file string) (found configuration, isConfigured bool) {
	hasAny := func(folder, stem string, exts ...string) bool {
		return slices.ContainsFunc(exts, func(ext string) bool { return in.Has(path.Join(folder, stem+ext)) })
	}
	isInPackage := true
	for _, folder := range execute.FoldersAbove(file) {
		if hasAny(folder, "eslint.config", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts") && !isConfigured {
			return configuration{folder: folder}, true
		}
		hasLegacy := hasAny(folder, ".eslintrc", "", ".js", ".cjs", ".json", ".yml", ".yaml") || packages.ByFolder[folder].ESLintConfig != nil
		if hasLegacy && (isInPackage || !isConfigured) {
			found, isConfigured = configuration{folder: folder, isLegacy: true}, true
		}
		if _, isPackage := packages.ByFolder[folder]; isPackage && isConfigured {
			isInPackage = false
		}
	}
	return found, isConfigured
}

func run(ctx context.Context, in *tool.Workspace) (tool.Output, error) {
	output := tool.Output{Unread: map[string]string{}}
	packages, targets := nodejs.ReadPackages(in.Sandbox), map[configuration][]string{}
	for _, file := range in.Targets {
		if found, isConfigured := configurationOf(in.Sandbox, packages, file); isConfigured {
			targets[found] = append(targets[found], file)
		} else {
			output.Foreign = append(output.Foreign, file)
		}
	}
	if len(targets) == 0 {
		return output, nil
	}
	node, err := nodejs.FindNode(ctx, in.Sandbox)
	if err != nil {
		return tool.Output{}, err
	}
	project, err := nodejs.FindModules(packages).Link(in.Sandbox, node)
	if err != nil {
		return tool.Output{}, err
	}
	byFolder := func(a, b configuration) int { return strings.Compare(a.folder, b.folder) }
	for _, next := range slices.SortedFunc(maps.Keys(targets), byFolder) {
		if err := lint(ctx, in, project, next, targets[next], &output); err != nil {
			return tool.Output{}, err
		}
	}
	return output, nil
}

// lint adds what ESLint says of the files of one configuration.
func lint(ctx context.Context, in *tool.Workspace, project *nodejs.Project, of configuration, files []string, output *tool.Output) error {
	leaveUnread := func(reason string) {
		for _, file := range files {
			output.Unread[file] = reason
		}
	}
	manifest := path.Join(of.folder, nodejs.ManifestName)
	installed := project.Find(manifest, "eslint")
	if installed == "" {
		leaveUnread(string(project.NotInstalled(manifest, "ESLint")))
		return nil
	}
	output.Versions = append(output.Versions, "eslint "+safe.Line(nodejs.ManifestIn(installed).Version))
	// A plug-in may print too, so the report goes to a file.
	name := fmt.Sprintf("report-%d.json", len(output.Versions))
	command := project.Command(of.folder, filepath.Join(installed, "bin", "eslint.js"),
		"--format=json-with-metadata", "--output-file="+filepath.Join(in.Scratch, name))
	command.Environment = append(command.Environment, fmt.Sprint("ESLINT_USE_FLAT_CONFIG=", !of.isLegacy))
	for _, file := range files {
		command.Args = append(command.Args, filepath.Join(in.Dir, file))
	}
	printed, err := in.Sandbox.Run(ctx, command)
	if err != nil {
		return err
	}
	content, err := in.Sandbox.ReadScratch(name)
	var written report
	if err == nil && json.Unmarshal(content, &written) == nil {
		leaveUnread("ESLint has said nothing of it.")
		written.addTo(output, in.Sandbox)
		return nil
	}
	// This status is for a configuration that does not load, as when it needs a plug-in, a build or a network.
	const misconfigured = 2
	if printed.Status != misconfigured {
		return printed.Failure()
	}
	leaveUnread("ESLint does not run in the sandbox with the base's configuration: " + causeIn(string(printed.Stderr)))
	return nil
}

// causeIn returns the first line of ESLint's complaint, after its heading.
func causeIn(stderr string) string {
	const longest = 300
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(safe.Unstyled(strings.TrimSpace(line)))
		isHeading := slices.ContainsFunc([]string{"Oops!", "ESLint: ", "(node:", "(Use `node"}, func(start string) bool {
			return strings.HasPrefix(line, start)
		})
		if line != "" && !isHeading {
			return strings.TrimSuffix(safe.Clip(line, longest), ".") + "."
		}
	}
	return "it gives no reason."
}

package python

// This file tells a name that is undefined from one that appears only while the program runs.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// host is a program, such as Sphinx or Jupyter, that runs Python files with extra global names.
type host struct {
	// A file is run by the host if its name matches file or its text matches text. Either may be nil.
	file, text *regexp.Regexp
	names      []string
	// isDistinctive is set if the names are rare elsewhere, so that using one is itself a sign that the host runs the file.
	isDistinctive bool
}

var hosts = []host{
	{file: regexp.MustCompile(`^conf\.py$`), names: []string{"tags"}}, // Sphinx
	{file: regexp.MustCompile(`^(jupyter|ipython)\w*_config\.py$`), names: strings.Fields("c get_config load_subconfig")},
	{
		text:  regexp.MustCompile(`(?m)^# ?(%%|In ?\[|jupyter:)|\bget_ipython\(`),
		names: strings.Fields("display get_ipython"), isDistinctive: true,
	},
	{
		text:  regexp.MustCompile(`(?m)^# (Databricks|Fabric) notebook source|^# COMMAND -----|\bdbutils\.`),
		names: strings.Fields("spark dbutils display displayHTML sqlContext notebookutils mssparkutils"), isDistinctive: true,
	},
	{text: regexp.MustCompile(`(?m)^# Databricks notebook source`), names: strings.Fields("sc sql table udf getArgument")},
}

func (h host) runs(file *source) bool {
	return h.file != nil && h.file.MatchString(path.Base(file.path)) || h.text != nil && h.text.MatchString(file.text)
}

// writesOwnGlobals matches code that can define any global name in its own module.
var writesOwnGlobals = regexp.MustCompile(`(?m)^[^#\n]*(?:\b(?:globals|locals|vars)\(\)\s*(?:\.(?:update|setdefault)\(|\[.*\]\s*=[^=])|` +
	`\bsetattr\(\s*sys\.modules\[__name__\]|sys\.modules\[__name__\]\.__dict__|\bexec\(.*\bglobals\(\)|@(?:enum\.)?global_enum|` +
	`run_line_magic\(["']run["'])|^exec\(|^# (?:MAGIC )?%run\b`)

// weighName says how certain it is that a name has no value in a file.
func (p *project) weighName(name string, file *source) tool.Certainty {
	certainty := tool.Certain
	if writesOwnGlobals.MatchString(file.text) {
		certainty = tool.Doubtful
	}
	for _, next := range hosts {
		switch {
		case !slices.Contains(next.names, name):
		case next.runs(file):
			return tool.Unfounded
		case next.isDistinctive:
			certainty = tool.Doubtful
		}
	}
	switch {
	case p.addedBuiltins()[name]:
		return tool.Unfounded
	case p.hasLost(file, name):
		return tool.Certain
	default:
		return certainty
	}
}

// hasLost reports whether the change takes the definition or the import of a name out of a file.
func (p *project) hasLost(file *source, name string) bool {
	before, _ := p.in.Before(file.path) // a new file has declared nothing
	_, wasDeclared := declarationsIn(&source{text: string(before)})[declared{name: name}]
	_, isDeclared := declarationsIn(file)[declared{name: name}]
	return wasDeclared && !isDeclared
}

var (
	setsBuiltin = regexp.MustCompile(`(?:\bbuiltins|__builtins?__)(?:\.(\w+)|(?:\.__dict__)?\[["'](\w+)["']\])\s*=[^=]|` +
		`setattr\(\s*(?:builtins|__builtins?__),\s*["'](\w+)`)
	// installsTranslation matches gettext.install, and the method of that name of a translation.
	installsTranslation = regexp.MustCompile(`(?m)^[^#\n]*\.install\(|^from gettext import .*\binstall\b`)
	importsGettext      = regexp.MustCompile(`(?m)^\s*(?:import .*\bgettext\b|from gettext )`)
	translationNames    = strings.Fields("_ gettext ngettext pgettext npgettext")
)

// findAddedBuiltins returns the names that any file of the project adds to builtins, which makes them visible in every file.
func (p *project) findAddedBuiltins() map[string]bool {
	names := map[string]bool{}
	for _, file := range p.in.Paths {
		// Also read scripts in bin/: a program's launcher often adds builtins, and has no extension.
		if !hasPythonName(file) && (path.Ext(file) != "" || path.Base(path.Dir(file)) != "bin") {
			continue
		}
		// ruff's copy contains only the changed files, so read the others from the base.
		content, err := p.in.Read(file)
		if err != nil {
			content, _ = p.in.Before(file) // a file that is too large is skipped
		}
		text := string(content)
		if strings.Contains(text, "builtin") {
			for _, match := range setsBuiltin.FindAllStringSubmatch(text, -1) {
				names[strings.Join(match[1:], "")] = true
			}
		}
		if strings.Contains(text, "gettext") && importsGettext.MatchString(text) && installsTranslation.MatchString(text) {
			for _, name := range translationNames {
				names[name] = true
			}
		}
	}
	return names
}

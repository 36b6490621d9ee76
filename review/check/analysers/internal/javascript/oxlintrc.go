package javascript

// This file reads what a project's .oxlintrc.json leaves out. oxlint itself never gets that file, so settings for
// another version cannot stop it, and none can name a plug-in.

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/tailscale/hujson"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
	"github.com/orangu/orangu/review/execute"
)

const (
	oxlintSettingsName = ".oxlintrc.json"
	// maxSettingsBytes bounds a parser that recurses without a limit.
	maxSettingsBytes = 256 << 10
)

// oxlintrc is one file of settings.
type oxlintrc struct {
	IgnorePatterns []string
	Rules          ruleLevels
	Overrides      []struct {
		Files []string
		Rules ruleLevels
	}
}

// ruleLevels holds each rule's level, alone or first in a list. A rule's name may start with its plug-in's.
type ruleLevels map[string]json.RawMessage

var levelOff = regexp.MustCompile(`^(\[\s*)?("off"|"allow"|0)`)

// isOff reports whether a rule is off, given whether it was before these levels.
func (r ruleLevels) isOff(rule string, wasOff bool) bool {
	for _, plugin := range []string{"", "eslint/", "oxc/", "unicorn/"} {
		if level, isSet := r[plugin+rule]; isSet {
			return levelOff.Match(level)
		}
	}
	return wasOff
}

// oxlintSettings holds the project's settings by their folder.
type oxlintSettings map[string]oxlintrc

// readOxlintSettings takes what it can of each file. What it cannot read leaves the rules on.
func readOxlintSettings(in *tool.Workspace) oxlintSettings {
	settings := oxlintSettings{}
	for _, file := range in.Files {
		if path.Base(file) != oxlintSettingsName {
			continue
		}
		var own oxlintrc
		if text := in.Text(file); len(text) <= maxSettingsBytes {
			standard, _ := hujson.Standardize([]byte(text + "\n"))
			_ = json.Unmarshal(standard, &own)
		}
		settings[path.Dir(file)] = own
	}
	return settings
}

// nearest gives the settings that apply to a file, and its path from their folder.
func (s oxlintSettings) nearest(file string) (_ oxlintrc, inside string) {
	for _, folder := range execute.FoldersAbove(file) {
		if own, isThere := s[folder]; isThere {
			return own, strings.TrimPrefix(file, folder+"/")
		}
	}
	return oxlintrc{}, file
}

func (s oxlintSettings) ignores(file string) bool {
	own, inside := s.nearest(file)
	var patterns []gitignore.Pattern
	for _, pattern := range own.IgnorePatterns {
		patterns = append(patterns, gitignore.ParsePattern(pattern, nil))
	}
	return gitignore.NewMatcher(patterns).Match(strings.Split(inside, "/"), false)
}

func (s oxlintSettings) turnsOff(file, rule string) bool {
	own, inside := s.nearest(file)
	fits := func(pattern string) bool {
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		return doublestar.MatchUnvalidated(strings.TrimPrefix(pattern, "./"), inside)
	}
	isOff := own.Rules.isOff(rule, false)
	for _, override := range own.Overrides {
		if slices.ContainsFunc(override.Files, fits) {
			isOff = override.Rules.isOff(rule, isOff)
		}
	}
	return isOff
}

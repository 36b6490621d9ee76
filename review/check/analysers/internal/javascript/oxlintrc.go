package javascript

// This file reads which rules and files a project's .oxlintrc.json turns off. oxlint itself never sees that file, so
// settings for another version cannot make it fail, and the settings cannot load a plug-in.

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
	// maxSettingsBytes bounds the input of the JSON parser, which recurses without a limit.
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

// ruleLevels maps a rule's name, which may have a plug-in prefix, to its level or to a list that starts with its level.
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

// oxlintSettings maps a folder to its .oxlintrc.json.
type oxlintSettings map[string]oxlintrc

// readOxlintSettings reads every settings file as far as it can. Unreadable settings leave the rules on.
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

// nearest returns the settings of the closest folder above file that has any, and file's path relative to that folder.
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

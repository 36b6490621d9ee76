package syntax

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/pretty"
)

var (
	// lenientFiles are read by tools that accept comments and trailing commas.
	lenientFiles = regexp.MustCompile(`(?i)\.jsonc$|(?:^|/)\.(?:vscode|devcontainer|zed|config)/|` +
		`(?:^|/)(?:[^/]*[tj]sconfig[^/]*|\.[^/]+|[^/]*(?:settings|keybindings|language-configuration|-theme)[^/]*|` +
		`devcontainer[^/]*|deno|biome|turbo|nx|project|angular|rush|lerna|tslint|typedoc|tsdoc|api-extractor[^/]*|` +
		`cspell|wrangler|renovate|pyrightconfig|launch|tasks|global|omnisharp|babel\.config|dprint|knip)\.json$`)
	strictNames = []string{"package.json", "composer.json"}
)

// parseJSON accepts JSON Lines in any file but strictNames, and accepts comments and trailing commas in lenientFiles.
// Elsewhere a trailing comma is an error. A comment is only a doubtful error, since nobody writes one by accident.
func parseJSON(file, text string) *failure {
	strict := parseStrictJSON(text)
	if strict == nil || isStrictJSON(file) {
		return strict
	}
	if isJSONLines(text) {
		return nil
	}
	// Spec blanks out comments and trailing commas, and leaves every other byte in its place.
	plain := pretty.Spec([]byte(text))
	if lenientFiles.MatchString(file) {
		if len(bytes.TrimSpace(plain)) == 0 {
			return nil
		}
		return parseStrictJSON(string(plain))
	}
	hasComments := bytes.Count(plain, []byte("/")) < strings.Count(text, "/")
	strict.doubtful = hasComments && json.Valid(plain)
	return strict
}

func isStrictJSON(file string) bool { return slices.Contains(strictNames, path.Base(file)) }

func parseStrictJSON(text string) *failure {
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	refusal, failed := errors.AsType[*json.SyntaxError](err)
	if !failed {
		return nil
	}
	return &failure{line: lineAt(text, int(refusal.Offset)-1), message: refusal.Error()}
}

func isJSONLines(text string) bool {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" && !json.Valid([]byte(line)) {
			return false
		}
	}
	return true
}

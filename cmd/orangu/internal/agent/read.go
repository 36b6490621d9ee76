package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/change"
)

const (
	maxEntries   = 800
	maxMatches   = 300
	maxLineBytes = 2000
)

func digest(content string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(content))) }

// saw records that the model has seen a file with this content, and whether it has seen every line.
func (a *Agent) saw(local, content string, whole bool) {
	if a.Seen == nil {
		a.Seen = map[string]string{}
	}
	if a.Whole == nil {
		a.Whole = map[string]bool{}
	}
	// knows compares with what was seen before, so the order matters.
	a.Whole[local] = whole || a.knows(local, content)
	a.Seen[local] = digest(content)
}

// knows reports whether the conversation contains the full file, so that the file could be restored from it.
func (a *Agent) knows(local, content string) bool {
	return a.Whole[local] && a.Seen[local] == digest(content)
}

func textOf(content string) (text string, ok bool) {
	text = change.Decode([]byte(content))
	return text, !strings.Contains(text, "\x00")
}

type showArguments struct {
	Path  string `json:"path"`
	First int    `json:"start_line,omitempty"`
	Last  int    `json:"end_line,omitempty"`
}

func (a *Agent) showFile(args showArguments) (Action, error) {
	show := func(context.Context) (string, error) { return a.show(args) }
	return Action{Subject: args.Path, Reveals: []string{args.Path}, Run: show}, nil
}

func (a *Agent) show(args showArguments) (string, error) {
	content, err := a.Tree.Read(args.Path)
	if err != nil {
		return "", err
	}
	text, ok := textOf(content)
	if !ok {
		return "", fmt.Errorf("%s is not text", args.Path)
	}
	local, _ := a.Tree.Locate(args.Path) // it has just been read
	a.saw(local, content, false)
	var shown strings.Builder
	// Mask the full file, since a few lines from the middle of a private key cannot be recognised on their own.
	masked := a.masks().File(local, text).Text
	number, whole := 0, true
	for line := range strings.Lines(masked) {
		number++
		wanted := number >= args.First && (args.Last <= 0 || number <= args.Last)
		if !wanted || len(line) > maxLineBytes {
			whole = false
		}
		if !wanted {
			continue
		}
		line = safe.Clip(strings.TrimRight(line, "\r\n"), maxLineBytes)
		if shown.Len() > 0 && shown.Len()+len(line) > a.resultLimit() {
			return fmt.Sprintf("%s[There is more, from start_line %d.]\n", &shown, number), nil
		}
		fmt.Fprintf(&shown, "%d|%s\n", number, line)
	}
	a.saw(local, content, whole)
	return cmp.Or(shown.String(), fmt.Sprintf("[The file has %d lines.]\n", number)), nil
}

func capped(lines []string, most int) string {
	if len(lines) > most {
		lines = append(lines[:most], "[There are more; narrow the request.]")
	}
	return strings.Join(lines, "\n")
}

type listArguments struct {
	Path      string `json:"path"`
	Recursive bool   `json:"recursive,omitempty"`
}

func (a *Agent) listDirectory(args listArguments) (Action, error) {
	local, err := a.Tree.Locate(args.Path)
	return Action{Subject: args.Path, Run: func(ctx context.Context) (string, error) {
		var names []string
		err := a.Tree.With(func(root *os.Root) error {
			entries, err := fs.ReadDir(root.FS(), local)
			for _, entry := range entries {
				switch {
				case entry.Name() == ".git":
				case entry.IsDir():
					names = append(names, entry.Name()+"/")
				default:
					names = append(names, entry.Name())
				}
			}
			return err
		})
		if err != nil || !args.Recursive {
			return capped(names, maxEntries), err
		}
		all, err := a.Files(ctx)
		names = nil
		for _, name := range all {
			if local == "." || strings.HasPrefix(name, local+"/") {
				names = append(names, name)
			}
		}
		return capped(names, maxEntries), err
	}}, err
}

type searchArguments struct {
	Pattern string `json:"pattern"`
	Glob    string `json:"glob,omitempty"`
}

func (a *Agent) searchFiles(args searchArguments) (Action, error) {
	action := Action{Subject: strings.TrimSpace(args.Pattern + " " + args.Glob)}
	pattern, err := regexp.Compile(args.Pattern)
	if err != nil {
		return action, err
	}
	glob, err := change.ParseGlob(cmp.Or(args.Glob, "**"))
	action.Run = func(ctx context.Context) (string, error) {
		names, err := a.Files(ctx)
		var found []string
		for _, name := range names {
			if len(found) > maxMatches || ctx.Err() != nil {
				break
			}
			// A symbolic link is searched only if its target may be read.
			target, _ := a.Tree.Locate(name)
			if _, shareable := slices.BinarySearch(names, target); shareable && glob.Match(name) {
				found = append(found, a.matches(name, pattern)...)
			}
		}
		return capped(found, maxMatches), cmp.Or(ctx.Err(), err)
	}
	return action, err
}

// matches searches the masked text. Otherwise the model could recover a secret letter by letter, by trying patterns.
func (a *Agent) matches(name string, pattern *regexp.Regexp) (found []string) {
	content, _ := a.Tree.Read(name) // what may not be read has no matches
	text, ok := textOf(content)
	if !ok {
		return nil
	}
	text = a.masks().File(name, text).Text
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimRight(line, "\r\n")
		if len(found) <= maxMatches && pattern.MatchString(line) {
			found = append(found, fmt.Sprintf("%s:%d:%s", name, number, safe.Clip(line, 200)))
		}
	}
	return found
}

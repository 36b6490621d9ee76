package session

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sahilm/fuzzy"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/build"
	"github.com/orangu/orangu/review/project"
)

const maxCompletions = 50

// Completion is one suggestion for completing a line.
type Completion struct {
	// Line is the complete input after the suggestion is accepted.
	Line, Label, Hint string
}

// Completer completes lines from a snapshot of the session, and is safe for concurrent use.
type Completer struct {
	project      *project.Project
	commands     []Command
	skills       []agent.Skill
	themeNames   func(dir string) []string
	disconnected bool
	// typed is the word being completed. Complete sets it on a copy, so that calls do not share it.
	typed string
	cache *sync.Map
}

func (s *Session) completer() *Completer {
	return &Completer{
		project: s.Project, commands: s.Commands, skills: s.skills, themeNames: s.Themes,
		disconnected: s.disconnected, cache: &sync.Map{},
	}
}

// Complete offers commands, their arguments, and files after @.
func (c Completer) Complete(ctx context.Context, line string) []Completion {
	start := strings.LastIndexAny(line, " \n") + 1
	c.typed = line[start:]
	name, args, _ := slashCommand(strings.TrimSpace(line[:start]))
	at := slices.IndexFunc(c.commands, func(command Command) bool {
		return command.Name == name && command.Complete != nil
	})
	switch {
	case start == 0 && strings.HasPrefix(line, "/"):
		return c.names(strings.ToLower(line[1:]))
	case at >= 0:
		return among(c.commands[at].Complete(&c, ctx, Words(args)), line[:start], c.typed)
	case strings.HasPrefix(c.typed, "@"):
		return among(c.Files(ctx, nil), line[:start+1], c.typed[1:])
	}
	return nil
}

func (c *Completer) names(typed string) (found []Completion) {
	add := func(name, usage, summary string) {
		if strings.HasPrefix(name, typed) {
			line := "/" + name + " "
			found = append(found, Completion{Line: line, Label: strings.TrimSpace(line + usage), Hint: summary})
		}
	}
	for _, command := range c.commands {
		add(command.Name, command.Usage, command.Summary)
	}
	for _, skill := range c.skills {
		add(skill.Name, "", skill.Description)
	}
	return found
}

// among returns the completions of typed from words: prefix matches first, then fuzzy matches.
func among(words []string, before, typed string) (found []Completion) {
	var ranked []string
	for _, word := range words {
		if strings.HasPrefix(word, strings.TrimPrefix(typed, "./")) {
			ranked = append(ranked, word)
		}
	}
	for _, match := range fuzzy.Find(typed, words) {
		if len(ranked) < maxCompletions && !slices.Contains(ranked, match.Str) {
			ranked = append(ranked, match.Str)
		}
	}
	for _, word := range ranked[:min(len(ranked), maxCompletions)] {
		completed := word
		if strings.HasPrefix(typed, "./") {
			completed = "./" + strings.TrimPrefix(word, "./")
		}
		if strings.Contains(word, " ") {
			completed = `"` + completed + `"`
		}
		if !strings.HasSuffix(word, "/") {
			completed += " "
		}
		found = append(found, Completion{Line: before + completed, Label: word})
	}
	return found
}

// once caches a list that is slow to build. If building it fails, there are no completions.
func (c *Completer) once(name string, list func() ([]string, error)) []string {
	kept, _ := c.cache.LoadOrStore(name, sync.OnceValues(list))
	get, _ := kept.(func() ([]string, error))
	words, _ := get()
	return words
}

// Files lists the workspace's files.
func (c *Completer) Files(ctx context.Context, _ []string) []string {
	return c.once("files", func() ([]string, error) { return c.project.Files(ctx) })
}

func (c *Completer) fileThenRevision(ctx context.Context, before []string) []string {
	named := slices.DeleteFunc(before, func(word string) bool { return strings.HasPrefix(word, "--") })
	repo, err := c.project.Repo()
	switch {
	case strings.HasPrefix(c.typed, "-"):
		return []string{"--hash", "--author"}
	case len(named) == 0:
		return c.Files(ctx, nil)
	case len(named) == 1 && err == nil:
		return repo.Revisions(ctx, named[0])
	}
	return nil
}

func (c *Completer) models(ctx context.Context, _ []string) []string {
	if c.disconnected {
		return nil
	}
	return c.once("models", func() ([]string, error) { return offered(ctx, c.project) })
}

func (c *Completer) servers(context.Context, []string) []string {
	_, names := servers(c.project)
	return names
}

func (c *Completer) themes(context.Context, []string) []string {
	return c.themeNames(filepath.Join(c.project.Settings().Home, "themes"))
}

func (c *Completer) targets(context.Context, []string) []string { return build.Words(c.project.Root()) }

func (c *Completer) conversations(context.Context, []string) []string {
	return c.once("conversations", func() (ids []string, _ error) {
		all, err := archiveOf(c.project).List()
		for _, conversation := range all {
			ids = append(ids, conversation.ID)
		}
		return ids, err
	})
}

func (c *Completer) sessions(ctx context.Context, _ []string) []string {
	words := slices.Clone(c.conversations(ctx, nil))
	parent := c.typed[:strings.LastIndex(c.typed, "/")+1]
	folder := c.project.Settings().Abs(expandHome(cmp.Or(parent, ".")))
	entries, _ := os.ReadDir(folder) // if it is not a folder, nothing is added
	for _, entry := range entries {
		if entry.IsDir() {
			words = append(words, parent+entry.Name()+"/")
		}
	}
	return words
}

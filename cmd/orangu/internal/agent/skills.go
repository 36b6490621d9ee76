package agent

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/orangu/orangu/cmd/orangu/internal/files"
	"github.com/orangu/orangu/review/change"
)

// Scope says where a skill comes from.
type Scope string

// The scopes, from the lowest precedence to the highest.
const (
	BuiltIn      Scope = "built in"
	UserScope    Scope = "user"
	ProjectScope Scope = "project"
)

// Skill is a folder with a SKILL.md. It only supplies instructions, and cannot grant permission for a tool.
type Skill struct {
	Name, Description string
	Scope             Scope
	dir, body         string
}

var (
	frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n(.*))?\z`)
	skillName   = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)
)

//go:embed debugging.txt
var debuggingSteps string

var debugging = Skill{
	Name:        "debugging",
	Description: "Find the cause of a failure before changing code.",
	Scope:       BuiltIn,
	body:        strings.TrimSpace(debuggingSteps),
}

// FindSkills reads the skills in the user's folders and then the project's. A later skill replaces an earlier one of
// the same name.
func FindSkills(userFolders []string, project files.Tree) (skills []Skill, unread []error) {
	skills = []Skill{debugging}
	projectFolders := []string{
		filepath.Join(project.Dir, ".orangu", "skills"),
		filepath.Join(project.Dir, ".agents", "skills"),
	}
	for i, folder := range slices.Concat(userFolders, projectFolders) {
		entries, _ := os.ReadDir(folder) // most people have none
		for _, entry := range entries {
			skill := Skill{Name: entry.Name(), Scope: UserScope, dir: filepath.Join(folder, entry.Name())}
			if i >= len(userFolders) {
				skill.Scope = ProjectScope
				// A repository could link to any folder of the user's, and so have it sent to the model.
				if _, err := project.Locate(skill.dir); err != nil {
					continue
				}
			}
			if err := skill.load(); err == nil {
				skills = slices.DeleteFunc(skills, func(known Skill) bool { return known.Name == skill.Name })
				skills = append(skills, skill)
			} else if entry.IsDir() {
				unread = append(unread, fmt.Errorf("the skill in %s is left out: %w", skill.dir, err))
			}
		}
	}
	slices.SortFunc(skills, func(a, b Skill) int { return cmp.Compare(a.Name, b.Name) })
	return skills, unread
}

// read returns a file of the skill. It refuses a path that leads outside the skill's folder.
func (s *Skill) read(name string) (string, error) {
	content, err := files.Tree{Dir: s.dir}.Read(name)
	return strings.ReplaceAll(change.Decode([]byte(content)), "\r\n", "\n"), err
}

func (s *Skill) load() (err error) {
	s.dir, err = filepath.EvalSymlinks(s.dir)
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(s.dir)
	at := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), "SKILL.md") })
	if at < 0 {
		return errors.New("it has no SKILL.md")
	}
	text, err := s.read(entries[at].Name())
	if err != nil {
		return err
	}
	parts := frontMatter.FindStringSubmatch(text)
	if parts == nil {
		return errors.New("SKILL.md must start with a name and a description between two lines of ---")
	}
	var head struct{ Name, Description string }
	if err := yaml.Unmarshal([]byte(parts[1]), &head); err != nil {
		return err
	}
	s.Name = strings.ToLower(cmp.Or(head.Name, s.Name))
	s.Description = strings.Join(strings.Fields(head.Description), " ")
	s.body = strings.TrimSpace(parts[2])
	if !skillName.MatchString(s.Name) || s.Description == "" {
		return errors.New("it needs a description, and a name of letters, digits and hyphens")
	}
	return nil
}

// Instructions returns the skill's text for the model, with a list of its files.
func (s Skill) Instructions() string {
	const maxResources = 50
	var resources []string
	if s.dir != "" {
		_ = fs.WalkDir(os.DirFS(s.dir), ".", func(path string, entry fs.DirEntry, err error) error {
			isResource := !strings.EqualFold(path, "SKILL.md") && !strings.HasPrefix(path, ".")
			if err == nil && entry.Type().IsRegular() && isResource && len(resources) < maxResources {
				resources = append(resources, path)
			}
			return nil
		})
	}
	return fmt.Sprintf("<skill name=%q directory=%q files=%q>\n%s\n</skill>",
		s.Name, s.dir, strings.Join(resources, ", "), s.body)
}

type skillArguments struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
}

func (a *Agent) useSkill(args skillArguments) (Action, error) {
	return Action{Subject: strings.TrimSpace(args.Name + " " + args.File), Run: func(context.Context) (string, error) {
		at := slices.IndexFunc(a.Skills, func(skill Skill) bool { return skill.Name == args.Name })
		switch {
		case at < 0:
			return "", errors.New("there is no such skill")
		case args.File == "" || a.Skills[at].dir == "":
			return a.Skills[at].Instructions(), nil
		default:
			return a.Skills[at].read(args.File)
		}
	}}, nil
}

package policyfiles

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/repair"
	"github.com/orangu/orangu/review/check/rules/structure"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/internal/baseline"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/run"
)

const (
	guideName      = "AGENTS.md"
	claudeName     = "CLAUDE.md"
	copilotName    = "copilot-instructions.md"
	attributesName = ".gitattributes"
)

// isPolicyFile reports whether editing the file could put a mistake in the policy.
// Every kind of file in which a [reading] can find a mistake must be listed here.
func (l Loader) isPolicyFile(file string) bool {
	isNamed := func(name string, among ...string) bool {
		return slices.ContainsFunc(among, func(wanted string) bool { return strings.EqualFold(name, wanted) })
	}
	return file == l.File || strings.HasPrefix(file+"/", policy.TeamRulesFolder) ||
		isNamed(file, config.FileName, review.BaselineName, policy.CalibrationName) ||
		isNamed(path.Base(file), guideName, attributesName)
}

// reading is the state of reading one tree's policy.
// Each step skips whatever is broken, records the mistake, and continues.
type reading struct {
	loader Loader
	tree   *git.Tree
	// where follows a file's name in messages, as in " on main".
	where string

	policy   policy.Policy
	checkers []check.Checker
	conf     confFile
	// calibration is the file's text, even if that has a mistake.
	calibration string

	mistakes mistakes
	// failure is the first error that is not caused by the files' content, such as git failing to run.
	failure error
}

// confFile is a tree's orangu.conf. Its name is empty if there is none.
type confFile struct {
	config.File
	name, text string
}

func (l Loader) newReading(tree *git.Tree, where string) *reading {
	return &reading{loader: l, tree: tree, where: where}
}

// readAll reads all that a review of some paths needs.
func (r *reading) readAll(ctx context.Context, paths []string, proposal *Proposal) {
	r.readSettings()
	r.readGuides(paths)
	r.readAttributes(ctx, paths)
	r.readBaseline()
	r.readCheckers(ctx, proposal)
	r.fail(ctx.Err()) // an interrupted step may have mistaken a valid file for a broken one
}

// readSettings reads what does not depend on the change.
func (r *reading) readSettings() {
	r.readConf()
	r.readCalibration()
	r.readTeamRules()
}

func (r *reading) fail(err error) { r.failure = cmp.Or(r.failure, err) }

func (r *reading) note(found mistake) { r.mistakes = append(r.mistakes, found) }

// text reads a file, and reports whether it could.
func (r *reading) text(file string) (string, bool) {
	text, err := r.tree.Text(file)
	if err == nil {
		return text, true
	}
	err = fmt.Errorf("%s%s: %w", file, r.where, err)
	if errors.Is(err, git.ErrBrokenLink) || errors.Is(err, change.ErrTooLarge) {
		r.note(mistake{file: file, stops: anyReview, err: err})
	} else {
		r.fail(err)
	}
	return "", false
}

// atTop reads the named file at the top of the tree, ignoring letter case. If there is no such file, the text is empty.
func (r *reading) atTop(name string) (file, text string) {
	file, found := r.tree.Named(name)["."]
	if found {
		text, _ = r.text(file)
	}
	return file, text
}

func (r *reading) readConf() {
	if r.tree.Has(r.loader.File) {
		r.conf.name = r.loader.File
		r.conf.text, _ = r.text(r.loader.File)
	} else {
		r.conf.name, r.conf.text = r.atTop(config.FileName)
	}
	var err error
	r.conf.File, err = config.Salvage(r.conf.name+r.where, r.conf.text, config.FromRepository)
	if err != nil {
		r.note(mistake{file: r.conf.name, stops: anyReview, err: err})
	}
	r.policy = r.loader.User.Under(r.conf.Policy)
}

func (r *reading) readCalibration() {
	file, text := r.atTop(policy.CalibrationName)
	if text == "" {
		return
	}
	r.calibration = text
	// A stale calibration is not a mistake: the repair pass only warns about it.
	if _, err := repair.ParseCalibration([]byte(text)); err != nil && !errors.Is(err, repair.ErrStale) {
		r.note(mistake{file: file, stops: repairPass, err: fmt.Errorf("%s%s: %w", file, r.where, err)})
		return
	}
	r.policy.Calibration = text
}

// readTeamRules loads the text of the team's rule files. They are parsed later, by readCheckers.
func (r *reading) readTeamRules() {
	// If the folder is really a symlink or a submodule, its rules are not in the tree, and would be silently ignored.
	if folder := path.Clean(policy.TeamRulesFolder); r.tree.Has(folder) {
		r.note(mistake{file: folder, stops: anyReview, err: fmt.Errorf("%s%s must be a folder", folder, r.where)})
	}
	r.policy.TeamRules = map[string]string{}
	for _, file := range r.tree.Below(policy.TeamRulesFolder) {
		if text, ok := r.text(file); ok {
			r.policy.TeamRules[file] = withLF(text)
		}
	}
}

// readGuides reads the instructions for agents, such as AGENTS.md, in every folder above the given paths.
func (r *reading) readGuides(paths []string) {
	agents, claude := r.tree.Named(guideName), r.tree.Named(claudeName)
	copilot := map[string]string{".": r.tree.Named(copilotName)[".github"]}
	r.policy.Guides = map[string]string{}
	isRead := map[string]bool{}
	for _, folder := range paths {
		for folder != "." && !isRead[path.Dir(folder)] {
			folder = path.Dir(folder)
			isRead[folder] = true
			if text := r.guidesIn(agents[folder], claude[folder], copilot[folder]); text != "" {
				r.policy.Guides[folder] = text
			}
		}
	}
}

// guidesIn joins the texts of one folder's instruction files; any of the names may be "".
// It drops duplicates, since one file is often a symlink to another, or contains only "@AGENTS.md".
func (r *reading) guidesIn(agents string, others ...string) string {
	var texts []string
	for _, file := range append([]string{agents}, others...) {
		var text string
		switch file {
		case "":
		case agents:
			text, _ = r.text(file)
		default:
			// These are written for other tools, and often link to a file that git ignores. That must not stop a review.
			text, _ = r.tree.Text(file)
		}
		text = strings.TrimSpace(withLF(text))
		if text != "" && text != "@"+guideName && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// readAttributes finds which of the paths are marked as generated.
func (r *reading) readAttributes(ctx context.Context, paths []string) {
	attributes := map[string]string{}
	for _, file := range slices.Sorted(maps.Values(r.tree.Named(attributesName))) {
		if text, ok := r.text(file); ok {
			attributes[file] = text
		}
	}
	var err error
	r.policy.Generated, err = git.Generated(ctx, attributes, paths)
	r.fail(err)
}

func (r *reading) readBaseline() {
	file, text := r.atTop(review.BaselineName)
	known, err := baseline.Parse(text)
	if err != nil {
		r.note(mistake{file: file, stops: anyReview, err: fmt.Errorf("%s%s: %w", file, r.where, err)})
		return
	}
	r.policy = r.policy.WithBaseline(known)
}

// readCheckers sets up the checkers with the team's rules, and verifies the checker and rule names that
// the policy uses.
func (r *reading) readCheckers(ctx context.Context, proposal *Proposal) {
	var err error
	if r.checkers, err = r.loader.Checkers(ctx, r.policy, proposal); err != nil {
		r.leaveOutBrokenRules(ctx)
		r.checkers, err = r.loader.Checkers(ctx, r.policy, proposal)
	}
	if err != nil {
		r.fail(err)
		return
	}
	lacksARule := slices.ContainsFunc(r.mistakes, func(m mistake) bool { return strings.HasPrefix(m.file+"/", policy.TeamRulesFolder) })
	var unknown []policy.Unknown
	r.policy, unknown = r.policy.WithoutUnknown(run.Known(r.checkers))
	for _, each := range unknown {
		// The unknown name is probably that of the broken rule that was left out, so do not report a second mistake.
		if lacksARule && strings.HasPrefix(strings.ToLower(each.Name)+"/", structure.TeamGroup) {
			continue
		}
		r.note(mistake{file: r.fileThatSays(each.Name), name: each.Name, stops: checkers, err: each.Err})
	}
}

// leaveOutBrokenRules tries each of the team's rules by itself.
func (r *reading) leaveOutBrokenRules(ctx context.Context) {
	for _, file := range slices.Sorted(maps.Keys(r.policy.TeamRules)) {
		alone := structure.Team{Folder: policy.TeamRulesFolder, Files: map[string]string{file: r.policy.TeamRules[file]}}
		if _, err := structure.New(ctx, alone); err != nil {
			r.note(mistake{file: file, stops: checkers, err: err})
			delete(r.policy.TeamRules, file)
		}
	}
}

// fileThatSays returns the name of the tree's orangu.conf if that file mentions name, or else "" for
// the user's own file.
func (r *reading) fileThatSays(name string) string {
	if slices.ContainsFunc(r.conf.Policy.Mentions, func(mention policy.Mention) bool { return mention.Name == name }) {
		return r.conf.name
	}
	return ""
}

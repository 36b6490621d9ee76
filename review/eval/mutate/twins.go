package mutate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/eval"
	"github.com/orangu/orangu/review/project"
)

const (
	maxCommits = 1000
	// A longer file would need several requests, and take most of an evaluation's time.
	maxLines = 1500
)

// Options say which twins to make.
type Options struct {
	// Categories, when set, are the only categories that will be reviewed.
	// A file that has none of them produces no case.
	Categories []change.Category
	// Limit is the maximum number of cases, except that there is always at least one pair.
	Limit int
	// Seed picks other files and other defects.
	Seed uint64
}

// Twins makes cases from a project's recent commits, newest first: one file of each as it was,
// and with one planted defect. It reads only git's objects.
func Twins(ctx context.Context, p *project.Project, options Options) ([]eval.Case, error) {
	repo, err := p.Repo()
	if err != nil {
		return nil, err
	}
	basePolicy, err := p.Policy(ctx)
	if err != nil {
		return nil, err
	}
	reader, err := repo.NewReader(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.Close()

	asked := change.Rules{Categories: options.Categories}
	var cases []eval.Case
	for commit, err := range repo.RecentChanges(ctx, maxCommits) {
		if err != nil {
			return nil, err
		}
		// Each commit has its own random generator, so that a new commit does not change the cases from older ones.
		random := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, options.Seed, commit.ID))))
		planter := planter{source: reader, asked: asked, commit: commit.ID, random: random}
		cases = append(cases, planter.inOneOf(basePolicy.Rules().Plan(commit.Entries))...)
		if len(cases) > 0 && len(cases)+2 > options.Limit {
			break
		}
	}
	if len(cases) == 0 {
		return nil, errors.New("no recent commit changes code in which a defect can be planted; " +
			"measure on labelled cases with --cases FILE")
	}
	return cases, nil
}

// planter makes the twins of one commit.
type planter struct {
	source change.Source
	asked  change.Rules
	commit string
	random *rand.Rand
}

// inOneOf tries the files in a random order, and returns the twins of the first in which a defect can be planted.
func (p planter) inOneOf(items []change.Item) []eval.Case {
	p.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	for _, item := range items {
		if twins := p.in(item); twins != nil {
			return twins
		}
	}
	return nil
}

func (p planter) in(item change.Item) []eval.Case {
	language := parse.LanguageOf(item.Path())
	isCode := language != nil && item.New.Exists() && item.New.Kind != change.Symlink
	if !isCode || item.Skip != "" || p.asked.SkipOf(item.New) != "" {
		return nil
	}
	before, after, err := p.source.Load(item.Entry)
	if err != nil {
		return nil
	}
	diff, _, _ := change.Compare(item.Entry, before, after) // a file with no diff produces no case
	if diff == nil || len(diff.Lines) > maxLines {
		return nil
	}
	former := change.Decode(before.Data)
	clean := eval.Case{
		ID: p.commit[:12], Source: p.commit, Language: language.Name, Path: item.Path(),
		After: change.Decode(after.Data), Defects: []eval.Defect{},
	}
	if item.Old.Exists() {
		clean.Before = &former
	}
	mutant, defect, ok := Plant(language, clean.After, diff.Added(), p.random)
	// A defect that exactly undoes the commit would leave nothing to review.
	if !ok || mutant == former {
		return nil
	}
	planted := clean
	planted.ID = fmt.Sprintf("%s %s:%d %s", clean.ID, clean.Path, defect.StartLine, defect.Note)
	planted.After, planted.Defects = mutant, []eval.Defect{defect}
	return []eval.Case{planted, clean}
}

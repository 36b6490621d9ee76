package change

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob matches repository paths in the manner of .gitignore: a pattern with no
// inner slash matches at any depth, and one that matches a folder matches all
// that is below it.
type Glob struct{ pattern string }

// ParseGlob checks and compiles a pattern.
func ParseGlob(text string) (Glob, error) {
	pattern := strings.TrimSuffix(text, "/")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	if strings.HasSuffix(text, "/") {
		pattern += "/*"
	}
	if strings.Trim(text, "/") == "" || strings.HasPrefix(text, "!") || !doublestar.ValidatePattern(pattern) {
		return Glob{}, fmt.Errorf("%q is not a path pattern such as vendor/, *.pb.go or src/**/gen", text)
	}
	return Glob{pattern}, nil
}

// Match reports whether the file, or a folder above it, matches.
func (g Glob) Match(file string) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if doublestar.MatchUnvalidated(g.pattern, file) {
			return true
		}
	}
	return false
}

// PathRule is the policy for the paths that match one pattern.
type PathRule struct {
	Glob Glob
	// Ignore, when set, excludes the paths (true) or includes them even if they would be skipped (false).
	Ignore *bool
	// Categories, when set, replaces the categories that the paths would get.
	Categories   []Category
	Instructions string
	// Encoding, when set, is how the paths are decoded.
	Encoding Encoding
	// DisabledRules are turned off for the paths.
	DisabledRules []string
}

// Rules is the part of a policy that decides what is asked about each file.
type Rules struct {
	// Categories, when set, narrows the built-in choice for every file.
	Categories   []Category
	Instructions string
	// Paths apply in order, and a later rule beats an earlier one.
	Paths []PathRule
	// Guides maps a folder ("." for the root) to the text of its instructions for agents, such as AGENTS.md.
	Guides map[string]string
	// Generated is the set of paths that .gitattributes marks as generated.
	Generated map[string]bool
}

// Item is an entry with the categories under which it is reviewed, or the
// reason why it is skipped.
type Item struct {
	Entry
	Categories []Category
	Skip       Skip
}

// Only narrows an item to the wanted categories, and marks it skipped if it has none of them.
// If wanted is empty, the item is unchanged.
func (i Item) Only(wanted []Category) Item {
	if len(wanted) == 0 || len(i.Categories) == 0 {
		return i
	}
	i.Categories = common(slices.Clone(i.Categories), wanted)
	if len(i.Categories) == 0 {
		i.Categories, i.Skip = nil, SkipCategory
	}
	return i
}

// Plan chooses the categories of each entry and sorts the result by path.
func (r Rules) Plan(entries []Entry) []Item {
	items := make([]Item, 0, len(entries))
	for _, entry := range entries {
		entry.Old, entry.New = r.withPolicy(entry.Old), r.withPolicy(entry.New)
		switch {
		case entry.Status() == Renamed && !r.sameTreatment(entry):
			// A rename must neither hide a removal nor bring in unreviewed content.
			removal, addition := entry.Split()
			items = append(items, r.item(removal), r.item(addition))
		case entry.Status() == Modified && entry.New.Kind == Executable && !r.sameTreatment(entry):
			// A document or a lock file that becomes a program has never been reviewed as one.
			items = append(items, r.item(Entry{New: entry.New, Whole: true}))
		default:
			items = append(items, r.item(entry))
		}
	}
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(a.Path(), b.Path()) })
	return items
}

// SkipOf returns the reason why a file of this name and kind is left out, if it is.
func (r Rules) SkipOf(side Side) Skip {
	_, skip := r.categories(side)
	return skip
}

// sameTreatment reports whether both sides of an entry have the same encoding, role, categories and skip reason.
func (r Rules) sameTreatment(entry Entry) bool {
	before, skippedBefore := r.categories(entry.Old)
	after, skippedAfter := r.categories(entry.New)
	sameUse := entry.Old.Encoding == entry.New.Encoding && roleOf(entry.Old.Path) == roleOf(entry.New.Path)
	return sameUse && skippedBefore == skippedAfter && slices.Equal(before, after)
}

// withPolicy sets a side's Encoding and Wanted fields from the path rules.
func (r Rules) withPolicy(side Side) Side {
	for _, rule := range r.Paths {
		if !side.Exists() || !rule.Glob.Match(side.Path) {
			continue
		}
		side.Encoding = cmp.Or(rule.Encoding, side.Encoding)
		if rule.Ignore != nil {
			side.Wanted = !*rule.Ignore
		}
	}
	return side
}

func (r Rules) item(entry Entry) Item {
	categories, skip := r.categories(entry.New)
	// If a submodule replaces a file, the file's removal is still reviewed.
	if !entry.New.Exists() || skip == SkipSubmodule && entry.Old.Exists() {
		categories, skip = r.categories(entry.Old)
	}
	return Item{Entry: entry, Categories: categories, Skip: skip}
}

func (r Rules) categories(side Side) ([]Category, Skip) {
	if side.Kind == Submodule {
		return nil, SkipSubmodule
	}
	categories, skip := builtinCategories(side)
	if r.Categories != nil {
		categories = common(categories, r.Categories)
	}
	if r.Generated[side.Path] {
		skip = SkipGenerated
	}
	ignored := false
	for _, rule := range r.Paths {
		if !rule.Glob.Match(side.Path) {
			continue
		}
		if rule.Ignore != nil {
			ignored = *rule.Ignore
			if !ignored {
				skip = ""
			}
		}
		if rule.Categories != nil {
			categories = common(Categories(), rule.Categories)
		}
	}
	switch {
	// Some checkers read skipped files, but none reads what policy ignores.
	case ignored:
		return nil, SkipIgnored
	case skip != "":
		return nil, skip
	case len(categories) == 0:
		return nil, SkipCategory
	default:
		return categories, ""
	}
}

func common(ordered, wanted []Category) []Category {
	return slices.DeleteFunc(ordered, func(c Category) bool { return !slices.Contains(wanted, c) })
}

// InstructionsFor returns the project's review instructions that apply to a file, from the most general
// to the most specific.
func (r Rules) InstructionsFor(file string) []string {
	var texts []string
	for dir := file; dir != "." && dir != "/"; {
		dir = path.Dir(dir)
		texts = append(texts, r.Guides[dir])
	}
	slices.Reverse(texts)
	texts = append(texts, r.Instructions)
	for _, rule := range r.Paths {
		if rule.Glob.Match(file) {
			texts = append(texts, rule.Instructions)
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// PathsOf lists, in order, the paths that the items add, edit or remove.
func PathsOf(items []Item) (paths []string) {
	for _, item := range items {
		for _, side := range []Side{item.Old, item.New} {
			if side.Exists() {
				paths = append(paths, side.Path)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

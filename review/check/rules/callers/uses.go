package callers

// The search for uses goes by user, not by loss: each file is read and parsed once, however many definitions are gone.

import (
	"context"
	"maps"
	"slices"

	"github.com/orangu/orangu/graph/parse"
)

// lostName is a definition that belongs to no type, with the file that has lost it.
type lostName struct {
	definition
	loss *loss
}

// lostModule holds, by name, what a module or a Go package has lost.
type lostModule map[string]lostName

func (m lostModule) add(lost *loss) {
	for _, d := range lost.definitions {
		if _, isRepeat := m[d.name]; d.owner == "" && !isRepeat {
			m[d.name] = lostName{definition: d, loss: lost}
		}
	}
}

// modulesOf is for languages in which each file is a module. The key is its path before the change.
func modulesOf(losses []*loss) map[string]lostModule {
	modules := map[string]lostModule{}
	for _, lost := range losses {
		modules[lost.before.path] = lostModule{}
		modules[lost.before.path].add(lost)
	}
	return modules
}

// reference is a line on which a file needs a module to have a name.
type reference struct {
	// module is nil if it has lost nothing.
	module lostModule
	name   string
	line   int
}

// search is one language's way to find the users of what its files have lost.
type search struct {
	// users lists the files that may use any of it.
	users []string
	// referencesIn gives those of a user's references that are certain.
	referencesIn func(user source) []reference
}

// certainUses may also find that a definition is not lost after all, and then drops it.
func certainUses(ctx context.Context, head *project, losses []*loss) (map[*loss][]use, error) {
	byFamily := map[string][]*loss{}
	for _, lost := range losses {
		if family := familyOf(lost.before.path); lost.language.search != nil {
			byFamily[family] = append(byFamily[family], lost)
		}
	}
	uses := map[*loss][]use{}
	for _, family := range slices.Sorted(maps.Keys(byFamily)) {
		own := byFamily[family]
		planned := own[0].language.search(head, own)
		wanted := lostNamesOf(own)
		for _, file := range planned.users {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			user, ok := head.user(file)
			// An import spells neither the name of a default export nor that of a whole module.
			if ok && (wanted[parse.DefaultExport] || wanted[wholeModule] || wanted.isMentionedIn(user.text)) {
				noteUses(uses, file, planned.referencesIn(user))
			}
		}
	}
	return uses, nil
}

// noteUses leaves out a file's need for a whole module if it also needs one of that module's names, which says more.
func noteUses(uses map[*loss][]use, file string, references []reference) {
	own := map[*loss][]use{}
	for _, ref := range references {
		if gone, isLost := ref.module[ref.name]; isLost && gone.loss.item.Path() != file {
			own[gone.loss] = append(own[gone.loss], use{of: gone.definition, path: file, line: ref.line})
		}
	}
	for lost, found := range own {
		if named := slices.DeleteFunc(slices.Clone(found), use.isOfWholeModule); len(named) > 0 {
			found = named
		}
		uses[lost] = append(uses[lost], found...)
	}
}

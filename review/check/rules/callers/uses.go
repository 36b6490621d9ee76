package callers

// The search loops over the files that may use a definition, not over the definitions. Each file is therefore read and
// parsed once, however many definitions are gone.

import (
	"context"
	"maps"
	"slices"

	"github.com/orangu/orangu/graph/parse"
)

// lostName is a lost top-level definition (not a method), with the file that lost it.
type lostName struct {
	definition
	loss *loss
}

// lostModule contains the definitions that a module or Go package has lost, by name.
type lostModule map[string]lostName

func (m lostModule) add(lost *loss) {
	for _, d := range lost.definitions {
		if _, isRepeat := m[d.name]; d.owner == "" && !isRepeat {
			m[d.name] = lostName{definition: d, loss: lost}
		}
	}
}

// modulesOf groups losses for languages in which each file is a module. The key is the file's path before the change.
func modulesOf(losses []*loss) map[string]lostModule {
	modules := map[string]lostModule{}
	for _, lost := range losses {
		modules[lost.before.path] = lostModule{}
		modules[lost.before.path].add(lost)
	}
	return modules
}

// reference is a line that uses a name from a module.
type reference struct {
	// module is nil if the module has lost nothing.
	module lostModule
	name   string
	line   int
}

// search is a language's plan for finding the uses of lost definitions.
type search struct {
	// users lists the files that may use a lost definition.
	users []string
	// referencesIn returns the references in a file whose target is certain.
	referencesIn func(user source) []reference
}

// certainUses returns the certain uses of each file's lost definitions. It also removes from losses any definition that
// turns out to be still available.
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
			// The mention test cannot be used for a default export or the module itself, since an import does not spell
			// their names.
			if ok && (wanted[parse.DefaultExport] || wanted[moduleItself] || wanted.isMentionedIn(user.text)) {
				noteUses(uses, file, planned.referencesIn(user))
			}
		}
	}
	return uses, nil
}

// noteUses records the references to lost definitions. If a file both imports a removed module and uses one of its
// names, only the name is recorded, since that is more informative.
func noteUses(uses map[*loss][]use, file string, references []reference) {
	own := map[*loss][]use{}
	for _, ref := range references {
		if gone, isLost := ref.module[ref.name]; isLost && gone.loss.item.Path() != file {
			own[gone.loss] = append(own[gone.loss], use{of: gone.definition, path: file, line: ref.line})
		}
	}
	for lost, found := range own {
		if named := slices.DeleteFunc(slices.Clone(found), use.isOfModuleItself); len(named) > 0 {
			found = named
		}
		uses[lost] = append(uses[lost], found...)
	}
}

package callers

// A definition that a file has lost may still be available: the same file may define it in another way, or another file
// may define it.

import (
	"maps"
	"slices"
)

// anyOwner is a wildcard owner: it matches a method of any type, and also a name with no owner.
const anyOwner = "*"

// offeredName is a definition without its line.
type offeredName struct{ owner, name string }

// offer is the set of names that a file might define. When in doubt it includes a name, which avoids false alarms.
type offer struct {
	names map[offeredName]bool
	// guess, if set, is used instead of names, for a file that could not be understood.
	guess func(definition) bool
}

// offerOfAnything matches every name. It is for a file whose names cannot be determined from its text.
var offerOfAnything = offer{guess: func(definition) bool { return true }}

// offerOfMentioned matches every name that appears in the text. It is for a file whose syntax is broken, or newer than
// the grammar.
func offerOfMentioned(text string) offer { return offer{guess: mentionedIn(text)} }

func newOffer() offer { return offer{names: map[offeredName]bool{}} }

func (o offer) add(owner, name string) { o.names[offeredName{owner, name}] = true }

func (o offer) mayDefine(d definition) bool {
	if o.guess != nil {
		return o.guess(d)
	}
	return o.names[offeredName{d.owner, d.name}] || o.names[offeredName{anyOwner, d.name}]
}

// dropMoved drops the lost definitions that any of the files might define. The losses and the files must share one home
// (see language.home). Each file is parsed at most once.
func dropMoved(losses []*loss, files []source) {
	wanted := lostNamesOf(losses)
	held, doubted := newOffer(), nameSet{}
	for _, file := range files {
		if !wanted.isMentionedIn(file.text) {
			continue
		}
		offered := languageOf(file.path).offers(file)
		maps.Copy(held.names, offered.names)
		if offered.guess != nil {
			for name := range wanted.in(file.text) {
				doubted[name] = true
			}
		}
	}
	for _, lost := range losses {
		// If a file that could not be understood mentions one of these definitions, all of them may have moved there.
		if slices.ContainsFunc(lost.definitions, func(d definition) bool { return doubted[d.name] }) {
			lost.definitions = nil
		}
		lost.definitions = slices.DeleteFunc(lost.definitions, held.mayDefine)
	}
}

// dropMovedBetweenFiles drops the definitions that moved to another changed file with the same home (see language.home).
func dropMovedBetweenFiles(files []*loss) {
	type place struct{ family, home string }
	losers, takers := map[place][]*loss{}, map[place][]source{}
	for _, file := range files {
		if len(file.definitions) > 0 {
			from := place{familyOf(file.before.path), file.language.home(file.before.path)}
			losers[from] = append(losers[from], file)
		}
	}
	for _, file := range files {
		to := place{familyOf(file.after.path), file.language.home(file.after.path)}
		// compare has already checked each file against its own new version.
		isOnlyLoser := len(losers[to]) == 1 && losers[to][0] == file
		if len(losers[to]) > 0 && !isOnlyLoser {
			takers[to] = append(takers[to], file.after)
		}
	}
	for home, sources := range takers {
		dropMoved(losers[home], sources)
	}
}

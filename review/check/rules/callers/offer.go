package callers

// A definition that one file has lost may still be offered: by that file in another form, or by another file.

import (
	"maps"
	"slices"
)

// anyOwner stands for every type, and for none, as the owner of an offered name.
const anyOwner = "*"

// offeredName is a definition without its line.
type offeredName struct{ owner, name string }

// offer is what a file may define. It errs towards yes.
type offer struct {
	names map[offeredName]bool
	// guess stands in for the names of a file that could not be understood.
	guess func(definition) bool
}

// offerOfAnything is that of a file whose names cannot be told from its text.
var offerOfAnything = offer{guess: func(definition) bool { return true }}

// offerOfSpelled is that of a file whose syntax is newer than the grammar, or broken.
func offerOfSpelled(text string) offer { return offer{guess: spelledIn(text)} }

func newOffer() offer { return offer{names: map[offeredName]bool{}} }

func (o offer) add(owner, name string) { o.names[offeredName{owner, name}] = true }

func (o offer) mayDefine(d definition) bool {
	if o.guess != nil {
		return o.guess(d)
	}
	return o.names[offeredName{d.owner, d.name}] || o.names[offeredName{anyOwner, d.name}]
}

// forgive drops the definitions that any of the files may hold. They are all of one home, and each file is read once.
func forgive(losses []*loss, files []source) {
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
		// A file that could not be understood, and that names one of these definitions, may have taken them all.
		if slices.ContainsFunc(lost.definitions, func(d definition) bool { return doubted[d.name] }) {
			lost.definitions = nil
		}
		lost.definitions = slices.DeleteFunc(lost.definitions, held.mayDefine)
	}
}

// forgiveMoves drops the definitions that went to another changed file of the same home.
func forgiveMoves(files []*loss) {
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
		// Each file has already been compared with itself.
		isOnlyLoser := len(losers[to]) == 1 && losers[to][0] == file
		if len(losers[to]) > 0 && !isOnlyLoser {
			takers[to] = append(takers[to], file.after)
		}
	}
	for home, sources := range takers {
		forgive(losers[home], sources)
	}
}

package python

// This file tells the classes whose source shows all that they have from those that a framework adds to.

import (
	"regexp"
	"slices"
	"strings"
)

// class is a definition of one.
type class struct{ node }

func (c class) name() string { return c.field("name").text() }

// bases gives the last name of each, and that of the metaclass.
func (c class) bases() (names []string) {
	for base := range c.field("superclasses").children() {
		if base.kind() == "keyword_argument" {
			base = base.field("value")
		}
		names = append(names, base.lastName())
	}
	return names
}

func classesIn(file *source) (classes []class) {
	for definition := range (node{file, 0}).all("class_definition") {
		classes = append(classes, class{definition})
	}
	return classes
}

// classesNamed gives all the project's classes of a name, since ty's messages do not say which they mean.
func (p *project) classesNamed(name string) []class {
	named, isKnown := p.classes[name]
	if isKnown {
		return named
	}
	for _, file := range p.holding("class " + name) {
		named = append(named, slices.DeleteFunc(classesIn(file), func(c class) bool { return c.name() != name })...)
	}
	p.classes[name] = named
	return named
}

// descendants gives the classes that inherit from one of this name, however indirectly.
func (p *project) descendants(name string) (all []class) {
	for names := []string{name}; len(names) > 0; names = names[1:] {
		for _, file := range p.holding(names[0]) {
			if !mayInherit(file.text, names[0]) {
				continue
			}
			for _, next := range classesIn(file) {
				if slices.Contains(next.bases(), names[0]) && !slices.Contains(all, next) {
					all, names = append(all, next), append(names, next.name())
				}
			}
		}
	}
	return all
}

// mayInherit spares most files the parser. A list of bases follows the word class, with no colon between them.
func mayInherit(text, base string) bool {
	const longestHeader = 1000
	for offset := range occurrences(text, base) {
		before := text[max(offset-longestHeader, 0):offset]
		if strings.Contains(before[strings.LastIndex(before, ":\n")+1:], "class ") {
			return true
		}
	}
	return false
}

var (
	// plainBases and plainDecorators are the standard library's, and ty knows all that they add.
	plainBases = strings.Fields("object ABC ABCMeta Generic Protocol NamedTuple Enum IntEnum StrEnum Flag IntFlag str int " +
		"Exception ValueError RuntimeError")
	plainDecorators = strings.Fields("dataclass final total_ordering unique runtime_checkable " +
		"staticmethod classmethod abstractmethod override overload cache lru_cache contextmanager asynccontextmanager")

	reflection = regexp.MustCompile(`setattr|__dict__|__getattr|vars\(|__init_subclass__`)
)

func hasOnlyPlainDecorators(definition node) bool {
	return !slices.ContainsFunc(definition.decorators(), func(name string) bool { return !slices.Contains(plainDecorators, name) })
}

// isPlain reports whether the project has classes of this name, and their source shows all that they have.
func (p *project) isPlain(name string) bool {
	if isPlain, isKnown := p.plain[name]; isKnown {
		return isPlain
	}
	// A class that seems to inherit from itself has a library's class of the same name for its base.
	p.plain[name] = false
	isForeign := func(base string) bool { return !slices.Contains(plainBases, base) && !p.isPlain(base) }
	named := p.classesNamed(name)
	p.plain[name] = len(named) > 0 && !slices.ContainsFunc(named, func(c class) bool {
		return !hasOnlyPlainDecorators(c.node) || reflection.MatchString(c.text()) || slices.ContainsFunc(c.bases(), isForeign)
	})
	return p.plain[name]
}

// mayGetFromHeir reports whether a value of a class can have a member because it is really of a subclass.
// That is how a mixin uses what its fellow bases have.
func (p *project) mayGetFromHeir(name, member string) bool {
	return slices.ContainsFunc(p.descendants(name), func(heir class) bool {
		return !p.isPlain(heir.name()) || p.declares(heir.name(), member)
	})
}

// declares reports whether a plain class or one of its ancestors has a member.
// Names can lead in a circle, as in class Enum(enum.Enum).
func (p *project) declares(name, member string) bool {
	isSearched := map[string]bool{}
	for names := []string{name}; len(names) > 0; names = names[1:] {
		if isSearched[names[0]] {
			continue
		}
		isSearched[names[0]] = true
		for _, c := range p.classesNamed(names[0]) {
			if _, isOwn := declarationsIn(c.file)[declared{names[0], member}]; isOwn {
				return true
			}
			names = append(names, c.bases()...)
		}
	}
	return false
}

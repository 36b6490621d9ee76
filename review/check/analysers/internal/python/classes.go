package python

// This file distinguishes plain classes, whose source shows all their members, from classes that a framework may add to.

import (
	"regexp"
	"slices"
	"strings"
)

// class is a class definition.
type class struct{ node }

func (c class) name() string { return c.field("name").text() }

// bases returns the unqualified names of the class's bases and its metaclass.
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

// classesNamed returns all the project's classes of a name, since ty's messages do not say which they mean.
func (p *project) classesNamed(name string) []class {
	named, isKnown := p.classes[name]
	if isKnown {
		return named
	}
	for _, file := range p.containing("class " + name) {
		named = append(named, slices.DeleteFunc(classesIn(file), func(c class) bool { return c.name() != name })...)
	}
	p.classes[name] = named
	return named
}

// descendants returns the classes that inherit from one of this name, however indirectly.
func (p *project) descendants(name string) (all []class) {
	for names := []string{name}; len(names) > 0; names = names[1:] {
		for _, file := range p.containing(names[0]) {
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

// mayInherit is a cheap text test that avoids parsing most files. It looks for the base's name after the word "class",
// with no line ending in a colon between them.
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
	// plainBases and plainDecorators are from the standard library, and ty knows all the members that they add.
	plainBases = strings.Fields("object ABC ABCMeta Generic Protocol NamedTuple Enum IntEnum StrEnum Flag IntFlag str int " +
		"Exception ValueError RuntimeError")
	plainDecorators = strings.Fields("dataclass final total_ordering unique runtime_checkable " +
		"staticmethod classmethod abstractmethod override overload cache lru_cache contextmanager asynccontextmanager")

	reflection = regexp.MustCompile(`setattr|__dict__|__getattr|vars\(|__init_subclass__`)
)

func hasOnlyPlainDecorators(definition node) bool {
	return !slices.ContainsFunc(definition.decorators(), func(name string) bool { return !slices.Contains(plainDecorators, name) })
}

// isPlain reports whether the project has classes of this name, and their source shows all their members.
func (p *project) isPlain(name string) bool {
	if isPlain, isKnown := p.plain[name]; isKnown {
		return isPlain
	}
	// Store false first. A class that seems to inherit from itself really extends a library's class of the same name.
	p.plain[name] = false
	isForeign := func(base string) bool { return !slices.Contains(plainBases, base) && !p.isPlain(base) }
	named := p.classesNamed(name)
	p.plain[name] = len(named) > 0 && !slices.ContainsFunc(named, func(c class) bool {
		return !hasOnlyPlainDecorators(c.node) || reflection.MatchString(c.text()) || slices.ContainsFunc(c.bases(), isForeign)
	})
	return p.plain[name]
}

// mayGetFromHeir reports whether an instance of a class can have a member because it is really of a subclass. That is
// how a mixin uses members of the classes that it is combined with.
func (p *project) mayGetFromHeir(name, member string) bool {
	return slices.ContainsFunc(p.descendants(name), func(heir class) bool {
		return !p.isPlain(heir.name()) || p.declares(heir.name(), member)
	})
}

// declares reports whether a plain class or one of its ancestors has a member. Classes are matched by name, which can
// form a cycle, as in class Enum(enum.Enum).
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

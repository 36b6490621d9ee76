package callers

// Where a name's meaning depends on types, macros or the linker, the graph can only say that a call is probably broken.
// To find such calls, we build the graph of the code after the change with the lost definitions put back, and look for
// edges that lead to them.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
)

// likelyCalls finds probable calls of the lost definitions that certainUses does not handle: those in Java, Rust and C,
// and Go's methods.
func likelyCalls(head *project, losses []*loss) map[*loss][]use {
	wanted := stillCalled(head, losses)
	if len(wanted) == 0 {
		return nil
	}
	restored := &graph.Index{}
	byPath := map[string]*loss{}
	for lost := range wanted {
		byPath[lost.before.path] = lost
		former := parse.LanguageOf(lost.before.path).Read(lost.before.text)
		restored.Files = append(restored.Files, &graph.File{Entry: graph.Entry{Path: lost.before.path}, File: former})
	}
	for _, file := range head.index.Files {
		if byPath[file.Path] == nil {
			restored.Files = append(restored.Files, file)
		}
	}
	slices.SortFunc(restored.Files, func(a, b *graph.File) int { return strings.Compare(a.Path, b.Path) })

	targets := map[formerSymbol][]definition{}
	for lost, definitions := range wanted {
		for _, d := range definitions {
			key := formerSymbol{lost.before.path, d.owner, d.name}
			targets[key] = append(targets[key], d)
		}
	}
	uses := map[*loss][]use{}
	linked := graph.Build(restored)
	// The edges from one file are adjacent, so remembering the last caller is enough to read each file once.
	var caller callSites
	for _, edge := range linked.Edges {
		from, to := linked.Nodes[edge.From], linked.Nodes[edge.To]
		lost, definitions := byPath[to.Path], targets[formerSymbol{to.Path, to.Owner, to.Name}]
		// Skip callers in a restored file: its calls are the ones from before the change.
		if edge.Kind != graph.Calls || len(definitions) == 0 || byPath[from.Path] != nil {
			continue
		}
		if from.Path == lost.item.Path() || familyOf(from.Path) != familyOf(to.Path) {
			continue
		}
		if caller.path != from.Path {
			caller = callSitesIn(head, from.Path)
		}
		if line, found := caller.first(to.Name, from.Line); found {
			for _, d := range definitions {
				uses[lost] = append(uses[lost], use{of: d, path: from.Path, line: line, likely: true})
			}
		}
	}
	return uses
}

// formerSymbol is a symbol of a file as it was before the change.
type formerSymbol struct{ path, owner, name string }

// stillCalled returns the lost definitions whose name is still called somewhere and defined nowhere. Most changes have
// none, and then no graph needs to be built.
func stillCalled(head *project, losses []*loss) map[*loss][]definition {
	wanted := map[*loss][]definition{}
	var known *names
	for _, lost := range losses {
		family := familyOf(lost.before.path)
		for _, d := range lost.definitions {
			if family == "python" || family == "javascript" || family == "go" && d.owner == "" {
				continue
			}
			if known == nil {
				known = namesOf(head)
			}
			if known.called[name{family, d.name}] && !known.mayDefine(lost, d) {
				wanted[lost] = append(wanted[lost], d)
			}
		}
	}
	return wanted
}

// name is a name within a family of languages, or for Go within a folder.
type name struct{ within, text string }

// names records every name that the project calls or defines.
type names struct {
	called, defined map[name]bool
	// extending is the set of types that embed or extend another type.
	extending map[name]bool
	// unread is the set of reachOf values of the files that are not in the index. Such a file could define any name.
	unread map[string]bool
}

// scopeOf returns the scope in which to look for a moved definition: the package's folder in Go, and otherwise the
// entire language family.
func scopeOf(file string) string {
	if familyOf(file) == "go" {
		return path.Dir(file) + "/"
	}
	return familyOf(file)
}

// reachOf returns a key that is equal for files that can define each other's names. A Java package may be spread over
// several folders, such as main/pay and test/pay, so only the folder's last name counts.
func reachOf(file string) string {
	if familyOf(file) == "jvm" {
		return "jvm " + path.Base(path.Dir(file))
	}
	return scopeOf(file)
}

func namesOf(head *project) *names {
	n := &names{called: map[name]bool{}, defined: map[name]bool{}, extending: map[name]bool{}, unread: map[string]bool{}}
	for _, file := range head.paths {
		family, scope := familyOf(file), scopeOf(file)
		indexed := head.index.File(file)
		if indexed == nil || indexed.Omitted != "" {
			n.unread[reachOf(file)] = true
			continue
		}
		for _, call := range indexed.Calls {
			last := string(call.Callee[strings.LastIndexByte(string(call.Callee), ' ')+1:])
			n.called[name{family, strings.TrimPrefix(last, string(parse.MemberStep))}] = true
		}
		for _, symbol := range indexed.Symbols {
			n.defined[name{scope, memberName(family, symbol.Owner, symbol.Name)}] = true
		}
		for _, binding := range indexed.Bindings {
			if binding.Name == "" {
				n.extending[name{scope, binding.Owner}] = true
			} else if family != "c" {
				n.defined[name{scope, memberName(family, binding.Owner, binding.Name)}] = true
			}
		}
	}
	return n
}

// memberName returns "Owner.member" in Go, and just the member in other languages. There the method may come from an
// interface or trait, and the graph does not know all of those.
func memberName(family, owner, member string) string {
	if family == "go" {
		return owner + "." + member
	}
	return member
}

func (n *names) mayDefine(lost *loss, d definition) bool {
	file := lost.before.path
	scope := scopeOf(file)
	// If the method's type is gone too, a remaining call is either to another type's method of the same name, or
	// follows a use of the lost type, which is reported separately.
	ownerIsGone := d.owner != "" && !n.defined[name{scope, memberName(familyOf(file), "", d.owner)}]
	return n.unread[reachOf(file)] || ownerIsGone || d.owner != "" && n.extending[name{scope, d.owner}] ||
		n.defined[name{scope, memberName(familyOf(file), d.owner, d.name)}]
}

// callSites records the lines on which a file seems to call each name. The graph does not store the lines of calls.
type callSites struct {
	path  string
	lines map[string][]int
}

var calledName = regexp.MustCompile(`([\pL\pN_$]+)\s*[(<:]`)

func callSitesIn(head *project, file string) callSites {
	sites := callSites{path: file, lines: map[string][]int{}}
	user, ok := head.user(file)
	if !ok {
		return sites
	}
	for i, line := range strings.Split(user.text, "\n") {
		for _, match := range calledName.FindAllStringSubmatch(line, -1) {
			sites.lines[match[1]] = append(sites.lines[match[1]], i+1)
		}
	}
	return sites
}

// first returns the first line at or after start that calls the name. start is the calling function's first line.
func (s callSites) first(called string, start int) (line int, found bool) {
	lines := s.lines[called]
	at, _ := slices.BinarySearch(lines, start)
	if at == len(lines) {
		return 0, false
	}
	return lines[at], true
}

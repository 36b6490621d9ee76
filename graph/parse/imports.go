package parse

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/orangu/orangu/internal/safe"
)

// Import brings another file, or a name from one, into a file.
type Import struct {
	// Path has slashes. It starts with a dot if it is relative to the file.
	Path string
	// Name is what the file calls it: "" if nothing, or Wildcard for all its names.
	Name string
	// Member, when set, is the one name that is taken from Path.
	Member string
	// IsDefault is set for an import of a script's default export. Member is then the importer's name for it.
	IsDefault bool
	// IsPassedOn is set for an "export ... from", whose name is known to other files and not in this one.
	IsPassedOn bool
}

// Wildcard is the Name of an import that makes all its names known.
const Wildcard = "*"

// DefaultExport is the name under which a script's default export is recorded.
const DefaultExport = "default"

// Import statements are short and regular, so these expressions parse their text, with comments removed.
var (
	quoted        = regexp.MustCompile("[\"'`]([^\"'`\\n]+)[\"'`]")
	renamed       = regexp.MustCompile(`^(\S+?)(?:(?:\s+as\s+|\s*=>\s*|\s*:\s+)(\w+))?$`)
	importKeyword = regexp.MustCompile(`^\s*(pub(\(\w+\))?\s+|global\s+)?(import|using|use|alias)\s+(static\s+|function\s+)?`)
	separators    = strings.NewReplacer("::", "/", ".", "/", `\`, "/")
	// ownCrate starts a path in Rust that stays within its crate.
	ownCrate = regexp.MustCompile(`^((crate|super)/)+`)
)

func quotedIn(text string) string {
	if match := quoted.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// names yields each "a" or "a as b" of a list, as the original and the local name.
func names(list string, visit func(original, local string)) {
	for item := range strings.SplitSeq(list, ",") {
		if match := renamed.FindStringSubmatch(strings.TrimPrefix(strings.Trim(item, " \t\r\n(){};"), "type ")); match != nil {
			visit(match[1], match[2])
		}
	}
}

// goImport leaves Name empty unless it is given, since the package's own files say what it is.
func goImport(text string) []Import {
	name := quoted.ReplaceAllString(text, "")
	return []Import{{Path: quotedIn(text), Name: strings.Replace(strings.TrimSpace(name), ".", Wildcard, 1)}}
}

func fileImport(text string) []Import {
	words := append([]string{""}, strings.Fields(text)...)
	return []Import{{Path: cmp.Or(quotedIn(text), strings.Trim(words[len(words)-1], "<>"))}}
}

func luaImport(text string) []Import {
	file := separators.Replace(quotedIn(text))
	return []Import{{Path: file, Name: path.Base(file)}}
}

func ocamlImport(text string) []Import {
	return []Import{{Path: strings.ToLower(fileImport(text)[0].Path), Name: Wildcard}}
}

func dottedImports(text string) (imports []Import) {
	names(ungrouped(importKeyword.ReplaceAllString(text, "")), func(original, local string) {
		file := strings.TrimSuffix(strings.Trim(separators.Replace(original), "/"), "/self")
		file = ownCrate.ReplaceAllString(file, "")
		if last := path.Base(file); last == "*" || last == "_" {
			imports = append(imports, Import{Path: path.Dir(file), Name: Wildcard})
		} else {
			imports = append(imports, Import{Path: file, Name: cmp.Or(local, last)})
		}
	})
	return imports
}

// ungrouped spells out each path of a list with groups, so that "a::{b::{c, d}, e}" becomes "a::b::c,a::b::d,a::e,".
func ungrouped(list string) string {
	// No real path is longer. Without a bound, the result could grow by the square of the text.
	const longestStem = 500
	var paths strings.Builder
	// stems holds the path of each group that is open, the innermost last.
	stems := []string{""}
	for list += ","; list != ""; {
		at := strings.IndexAny(list, "{},")
		item, sign, stem := strings.TrimSpace(list[:at]), list[at], stems[len(stems)-1]
		list = list[at+1:]
		if sign == '{' {
			stems = append(stems, safe.Clip(stem+item, longestStem))
			continue
		}
		if strings.Trim(item, ";") != "" {
			paths.WriteString(stem + item + ",")
		}
		if sign == '}' && len(stems) > 1 {
			stems = stems[:len(stems)-1]
		}
	}
	return paths.String()
}

var pythonFrom = regexp.MustCompile(`(?s)^from\s+(\S*)\s+import\b(.*)`)

// PythonPath writes a module's name, such as "a.b" or "..b", as the Path of an [Import].
func PythonPath(module string) string {
	name := strings.TrimLeft(module, ".")
	slashed := separators.Replace(name)
	if dots := len(module) - len(name); dots > 0 {
		return "./" + strings.Repeat("../", dots-1) + slashed
	}
	return slashed
}

func pythonImports(text string) (imports []Import) {
	from := pythonFrom.FindStringSubmatch(text)
	if from == nil {
		names(strings.TrimPrefix(text, "import"), func(original, local string) {
			imports = append(imports, Import{Path: PythonPath(original), Name: cmp.Or(local, original)})
		})
		return imports
	}
	module := PythonPath(from[1])
	names(from[2], func(original, local string) {
		imports = append(imports, Import{Path: module, Name: cmp.Or(local, original), Member: strings.TrimPrefix(original, Wildcard)})
	})
	return imports
}

var scriptClause = regexp.MustCompile(`(?s)^(?:(?:im|ex)port\s+(?:type\s+)?)?(?:([\w$]+)\s*,?\s*)?(?:\*\s*as\s+([\w$]+)|\{(.*?)\})?\s*(?:from\b|=)`)

var (
	// moduleKeyword starts a statement of an ES module, and not a name that is set to a require.
	moduleKeyword = regexp.MustCompile(`^(im|ex)port\b`)
	exportKeyword = regexp.MustCompile(`^export\b`)
	exportOfAll   = regexp.MustCompile(`^export\s*(type\s+)?\*\s*from\b`)
)

func scriptImports(text string) []Import {
	imports := scriptNames(text)
	for i := range imports {
		imports[i].IsPassedOn = exportKeyword.MatchString(text)
	}
	return imports
}

func scriptNames(text string) []Import {
	module := quotedIn(text)
	if exportOfAll.MatchString(text) {
		return []Import{{Path: module, Name: Wildcard}}
	}
	imports := []Import{{Path: module}}
	clause := scriptClause.FindStringSubmatch(text)
	if clause == nil {
		return imports
	}
	if whole := (Import{Path: module, Name: clause[1]}); moduleKeyword.MatchString(text) {
		whole.Member, whole.IsDefault = whole.Name, true
		imports = append(imports, whole, Import{Path: module, Name: clause[2]})
	} else {
		imports = append(imports, whole)
	}
	names(clause[3], func(original, local string) {
		imports = append(imports, Import{Path: module, Name: cmp.Or(local, original), Member: original})
	})
	return imports
}

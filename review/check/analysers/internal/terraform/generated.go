package terraform

// This file allows for a module's files that are not in git, since Terragrunt, Terramate or a script writes them.

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/check/internal/boundedhcl"
)

// generators is what the project's generate blocks may write. Any module may get any of it.
type generators struct {
	names map[string]bool
	// copied is the set of the project's files that generate blocks copy into modules.
	copied map[string]bool
	// isOpaque is set if a generate block takes its text from a source that cannot be read here.
	isOpaque bool
}

var (
	// declaredName matches the last label of a block that declares a name, and what may be a local value.
	declaredName = regexp.MustCompile(`\b(?:variable|output|module|resource|data|ephemeral)\b[^{=\n]*?([\w-]+)\\?"?\s*\{`)
	assignedName = regexp.MustCompile(`([\w-]+)\s*=`)
	localsBlock  = regexp.MustCompile(`\blocals\s*\{`)
	// computedText matches contents that are not written out in the block.
	computedText = regexp.MustCompile(`\bcontents\s*=\s*[^\s<"]`)
	// fileCall matches the reading of a file, and captures its path from the last interpolation on.
	fileCall = regexp.MustCompile(`file\(\s*(?:"(?:[^"$\n]*\$\{[^}\n]*\})*([^"$\n]*)")?`)
	// settingsOnly matches a generate block whose label says that it declares no names.
	settingsOnly = regexp.MustCompile(`^generate\s+"[\w-]*(?:backend|provider|version)`)
	// accountedFor matches the ignored files that declare no names of their own, or that come from a generate block.
	accountedFor = regexp.MustCompile(`override|backend|provider|version|terragrunt`)
)

// namesIn lists the names that a text may declare. It uses patterns, because the text is a template that no parser accepts.
func namesIn(text []byte) map[string]bool {
	matches := declaredName.FindAllSubmatch(text, -1)
	if localsBlock.Match(text) {
		matches = append(matches, assignedName.FindAllSubmatch(text, -1)...)
	}
	names := map[string]bool{}
	for _, match := range matches {
		names[string(match[1])] = true
	}
	return names
}

func (p *project) findGenerators() generators {
	found := generators{names: map[string]bool{}, copied: map[string]bool{}}
	for _, file := range p.in.Files {
		if path.Ext(file) != ".hcl" {
			continue
		}
		content, err := p.in.ReadPlain(file)
		if err != nil || !bytes.Contains(content, []byte("generate")) {
			continue
		}
		for _, text := range generateBlocks(content) {
			maps.Copy(found.names, namesIn(text))
			calls := fileCall.FindAllSubmatch(text, -1)
			isKnown := len(calls) > 0 || !computedText.Match(text)
			for _, call := range calls {
				sources := p.filesNamed(string(call[1]), path.Dir(file))
				isKnown = isKnown && len(sources) > 0
				for _, source := range sources {
					found.copied[source] = true
				}
			}
			found.isOpaque = found.isOpaque || !isKnown && !settingsOnly.Match(text)
		}
	}
	for source := range found.copied {
		content, _ := p.in.Read(source) // it is one of the copy's files
		maps.Copy(found.names, namesIn(content))
	}
	return found
}

// filesNamed lists the files that a path in a generate block may mean. The path is relative to the block's folder, or
// to another folder that only Terragrunt can work out.
func (p *project) filesNamed(written, folder string) (files []string) {
	if beside := path.Join(folder, written); slices.Contains(p.in.Files, beside) {
		return []string{beside}
	}
	ending := path.Join("/", written)
	for _, file := range p.in.Files {
		if strings.HasSuffix("/"+file, ending) {
			files = append(files, file)
		}
	}
	return files
}

// generateBlocks returns the text of each generate block, or the entire file if the blocks cannot be picked out.
func generateBlocks(content []byte) (texts [][]byte) {
	body, err := boundedhcl.ParseFile(string(content))
	if err != nil || body.Attributes["generate"] != nil {
		return [][]byte{content}
	}
	for _, block := range body.Blocks {
		if strings.HasPrefix(block.Type, "generate") {
			texts = append(texts, block.Range().SliceBytes(content))
		}
	}
	return texts
}

func (p *project) allowForGenerated(m *module) {
	generated := p.generators()
	m.mayBeGenerated = maps.Clone(generated.names)
	// A template such as locals.tf.j2 lies beside the file that is made from it.
	for _, file := range p.templates[m.folder] {
		content, _ := p.in.Read(file) // a file that is too large is skipped
		maps.Copy(m.mayBeGenerated, namesIn(content))
	}
	m.isOpen = generated.isOpaque || p.ignoresConfiguration(m.folder)
}

// ignoresConfiguration reports whether a .gitignore names a .tf file that would lie in the folder.
func (p *project) ignoresConfiguration(folder string) bool {
	isIgnoredHere := func(pattern string) bool {
		name := strings.ReplaceAll(path.Base(pattern), "*", "x")
		return isConfiguration(name) && !accountedFor.MatchString(name) && p.ignored.Match(path.Join(folder, name))
	}
	for above := folder; ; above = path.Dir(above) {
		if slices.ContainsFunc(p.ignored.Lines(above), isIgnoredHere) {
			return true
		}
		if above == "." {
			return false
		}
	}
}

package terraform

// This file gathers files into modules.

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/orangu/orangu/internal/ignore"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

// project is the modules of the base or the head, each read when it is first needed.
type project struct {
	in *tool.Workspace
	// members lists each folder's files. foldersWith lists, for each file, the folders that contain it or a link to it.
	members     map[string][]member
	foldersWith map[string][]string
	// templates lists each folder's files with names such as main.tf.j2.
	templates map[string][]string

	modules    map[string]*module
	ignored    ignore.Rules
	generators func() generators
}

// member is a file as a folder lists it, with the path that it really has. Those differ for a symbolic link.
type member struct{ path, real string }

func newProject(in *tool.Workspace) *project {
	p := &project{
		in: in, members: map[string][]member{}, foldersWith: map[string][]string{}, templates: map[string][]string{},
		modules: map[string]*module{},
	}
	p.generators = sync.OnceValue(p.findGenerators)
	p.ignored = ignore.New(func(file string) string {
		content, _ := in.Read(file) // most folders have none
		return string(content)
	})
	for _, file := range in.Paths {
		switch folder := path.Dir(file); {
		case isConfiguration(file):
			next := member{path: file, real: p.resolve(file)}
			p.members[folder] = append(p.members[folder], next)
			p.foldersWith[next.real] = append(p.foldersWith[next.real], folder)
		case strings.Contains(path.Base(file), ".tf."):
			p.templates[folder] = append(p.templates[folder], file)
		}
	}
	return p
}

// resolve follows symbolic links. A path that leads nowhere stays as it is.
func (p *project) resolve(file string) string {
	if !filepath.IsLocal(file) {
		return file
	}
	resolved, err := filepath.EvalSymlinks(filepath.Join(p.in.Dir, file))
	if err != nil {
		return file
	}
	if resolved == p.in.Dir {
		return "."
	}
	return p.in.Relative(resolved)
}

// module is what the files of one folder say together.
type module struct {
	folder string
	files  []*file
	// declared maps each address, such as var.region or data.aws_ami.web, to its declarations.
	declared map[string][]declaration
	// unparsed is a file that could not be read, if there is one.
	unparsed string
	// mayBeGenerated is the set of names that generated files may declare. If isOpen is set, they may declare any name.
	isOpen         bool
	mayBeGenerated map[string]bool
}

func (p *project) module(folder string) *module {
	if m, isRead := p.modules[folder]; isRead {
		return m
	}
	m := &module{folder: folder, declared: map[string][]declaration{}}
	p.modules[folder] = m
	for _, next := range p.members[folder] {
		read, err := p.readFile(next)
		if err != nil {
			m.unparsed = next.path
			continue
		}
		m.files = append(m.files, read)
		for _, declared := range read.declarations {
			m.declared[declared.address] = append(m.declared[declared.address], declared)
		}
	}
	p.allowForGenerated(m)
	return m
}

// has reports whether the module declares an address, in its files or in the generated ones that we know of.
func (m *module) has(address string) bool {
	name := address[strings.LastIndexByte(address, '.')+1:]
	return len(m.declared[address]) > 0 || m.mayBeGenerated[name]
}

// lacks reports whether the module certainly has no declaration of an address.
func (m *module) lacks(address string) bool { return !m.has(address) && m.unparsed == "" && !m.isOpen }

// namesOf lists what the module declares of a kind, such as "var", in order.
func (m *module) namesOf(kind string) (names []string) {
	for address := range m.declared {
		if name, isOfKind := strings.CutPrefix(address, kind+"."); isOfKind {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// isShared reports whether a file of this folder is linked or copied into another. If so, this folder may not be a
// complete module by itself.
func (p *project) isShared(m *module) bool {
	return slices.ContainsFunc(p.members[m.folder], func(next member) bool {
		return len(p.foldersWith[next.path]) > 1 || p.generators().copied[next.path]
	})
}

package nodejs

// This file creates the node_modules folders in the copy. Each is a real folder with one link for each package. One
// link to the checkout's node_modules would not work: the project's own packages would resolve to the checkout instead
// of the copy, and Vite could not write there.

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orangu/orangu/review/execute"
)

// Modules is what the checkout has installed.
type Modules struct {
	// folders are the real paths of the checkout's node_modules. They are the only part of the checkout that sandboxed
	// code sees.
	folders []string
	// links maps each link's path in the copy to its target. A relative target is relative to the project's root.
	links map[string]string
	// Stamp changes with each installation.
	Stamp string
}

// caches are the folders that tools create in node_modules. They are not linked, because they were built from the
// checkout's code and must be writable.
var caches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}

// records are the files that npm, pnpm and Yarn write at each installation.
var records = []string{".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"}

// FindModules finds the node_modules folders that the checkout has beside each of the head's packages.
func FindModules(head *Packages) *Modules {
	m := &Modules{links: map[string]string{}}
	checkout, _ := filepath.EvalSymlinks(head.in.Checkout) // a missing checkout has nothing installed
	sum := sha256.New()
	for _, folder := range slices.Sorted(maps.Keys(head.ByFolder)) {
		place := path.Join(folder, ModulesName)
		installed, err := filepath.EvalSymlinks(head.in.Installed(place))
		// Skip a node_modules that is reached through a link. The checkout may be at a different commit from the head,
		// and that commit could have added the link.
		if err != nil || installed != filepath.Join(checkout, place) {
			continue
		}
		m.folders = append(m.folders, installed)
		m.addLinks(checkout, place)
		for _, name := range records {
			if info, err := os.Stat(filepath.Join(installed, name)); err == nil {
				fmt.Fprintln(sum, place, name, info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	fmt.Fprintln(sum, m.links)
	m.Stamp = fmt.Sprintf("%x", sum.Sum(nil))
	return m
}

func (m *Modules) addLinks(checkout, place string) {
	entries, _ := os.ReadDir(filepath.Join(checkout, place)) // what cannot be read is not installed
	for _, entry := range entries {
		name, link := entry.Name(), path.Join(place, entry.Name())
		switch {
		case slices.Contains(caches, name):
		case entry.IsDir() && (name == ".bin" || strings.HasPrefix(name, "@")):
			m.addLinks(checkout, link)
		case entry.Type()&fs.ModeSymlink != 0:
			m.links[link] = targetOf(checkout, link)
		default:
			m.links[link] = filepath.Join(checkout, link)
		}
	}
}

// targetOf resolves one of the checkout's links. It returns a relative path if the link leads to the project's own
// files.
func targetOf(checkout, link string) string {
	onDisk := filepath.Join(checkout, link)
	target, err := filepath.EvalSymlinks(onDisk)
	if err != nil {
		// Keep a dangling link, since the copy may have a package that the checkout lacks.
		if target, _ = os.Readlink(onDisk); !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(onDisk), target)
		}
	}
	if inside, err := filepath.Rel(checkout, target); err == nil && filepath.IsLocal(inside) && !IsInstalled(inside) {
		return inside
	}
	return target
}

// Project is a copy with its node_modules.
type Project struct {
	*Packages
	node    Node
	folders []string
	links   map[string]string
}

// Link creates the node_modules folders in a workspace, which must be freshly reset.
func (m *Modules) Link(in *execute.Workspace, node Node) (*Project, error) {
	p := &Project{Packages: ReadPackages(in), node: node, folders: m.folders, links: maps.Clone(m.links)}
	p.addOwnPackages()
	root, err := os.OpenRoot(in.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	isMade := map[string]bool{}
	for link, target := range p.links {
		folder := path.Dir(link)
		if _, isTried := isMade[folder]; !isTried {
			// This version may have a file where the folder should be. Its packages are then left missing.
			isMade[folder] = root.MkdirAll(folder, 0o700) == nil
		}
		if !isMade[folder] {
			continue
		}
		if err := root.Symlink(p.absolute(target), link); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	return p, nil
}

// addOwnPackages links the project's own packages that a manifest depends on by location (workspace:, file:, link: or
// portal:). Some are installed as copies of the checkout's files, which would be the wrong version.
func (p *Project) addOwnPackages() {
	for folder, manifest := range p.ByFolder {
		for name, versions := range manifest.Wanted() {
			protocol, _, _ := strings.Cut(versions, ":")
			isByPlace := slices.Contains([]string{"workspace", "file", "link", "portal"}, protocol) && !strings.HasSuffix(versions, "gz")
			if own, isOwn := p.Named(name); isByPlace && isOwn && IsPackageName(name) {
				p.links[path.Join(folder, ModulesName, name)] = own
			}
		}
	}
}

func (p *Project) absolute(target string) string {
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(p.in.Dir, target)
}

// Find returns the folder of the package that an import of name in file resolves to, or "" if the sandbox cannot see
// one.
func (p *Project) Find(file, name string) string {
	for _, folder := range execute.FoldersAbove(file) {
		target, isLinked := p.links[path.Join(folder, ModulesName, name)]
		if !isLinked {
			continue
		}
		isInside := func(installed string) bool { return strings.HasPrefix(target, installed+"/") }
		if filepath.IsAbs(target) && !slices.ContainsFunc(p.folders, isInside) {
			return ""
		}
		return p.absolute(target)
	}
	return ""
}

// Command returns a command that starts Node in a folder. As with `npm run`, its PATH includes node_modules/.bin of
// that folder and its parents.
func (p *Project) Command(folder string, args ...string) execute.Command {
	command := execute.Command{Args: append([]string{p.node.Program}, args...), Dir: folder, Read: slices.Concat(p.node.files(), p.folders)}
	var hoisted []string
	for _, above := range execute.FoldersAbove(path.Join(folder, ManifestName)) {
		command.Path = append(command.Path, filepath.Join(p.in.Dir, above, ModulesName, ".bin"))
		if store, isPnpm := p.links[path.Join(above, ModulesName, ".pnpm")]; isPnpm {
			hoisted = append(hoisted, filepath.Join(p.absolute(store), ModulesName))
		}
	}
	command.Path = append(command.Path, filepath.Dir(p.node.Program))
	// pnpm's launcher scripts set NODE_PATH, and Jest needs it to find its own modules.
	command.Environment = []string{"NODE_PATH=" + strings.Join(hoisted, string(os.PathListSeparator))}
	return command
}

// Versions lists the installed versions of a package.
func (m *Modules) Versions(name string) (versions []string) {
	for link, target := range m.links {
		if filepath.IsAbs(target) && strings.HasSuffix("/"+link, "/"+ModulesName+"/"+name) {
			versions = append(versions, ManifestIn(target).Version)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(versions)))
}

package python

// This file picks the folders of the copy that go on PYTHONPATH. PYTHONPATH comes before site-packages, so the copy's
// code overrides an installed release. It also overrides an editable install, which points into the checkout that the
// sandbox hides.

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/testpath"
)

// searchPath returns the folders for PYTHONPATH, relative to the repository's root, with the project's own first.
func (l launch) searchPath() []string {
	own := l.project.folder
	folders := []string{own}
	if source := path.Join(own, "src"); !isPackage(l.in, source) {
		folders = []string{source, own}
	}
	if isPackage(l.in, own) && own != "." {
		folders = []string{path.Dir(own)}
	}
	folders = slices.Concat(folders, l.editableFolders(), l.installedFolders())
	if !l.project.hasManifest {
		folders = append(folders, nearest(l.projects, path.Dir(own)).folder)
	}
	var kept []string
	for _, folder := range folders {
		if !slices.Contains(kept, folder) && slices.ContainsFunc(l.in.Below(folder), isModule) {
			kept = append(kept, folder)
		}
	}
	return kept
}

var (
	// finderFile is the module by which setuptools and Hatch map names to folders.
	finderFile   = regexp.MustCompile(`^(?:__editable___.*_finder|_editable_impl_.*)\.py$`)
	mappedModule = regexp.MustCompile(`['"]([\w.]+)['"][:,] ['"](/[^'"]+?)(?:/__init__)?(?:\.py)?['"]`)
)

// editableFolders returns the folders of the checkout that editable installs point to.
func (l launch) editableFolders() (folders []string) {
	for _, entry := range l.environment.installed {
		isPathList := strings.HasSuffix(entry, ".pth")
		if !isPathList && !finderFile.MatchString(filepath.Base(entry)) {
			continue
		}
		content, _ := os.ReadFile(entry) // Python also skips an unreadable file
		var targets []string
		if isPathList {
			targets = strings.Split(string(content), "\n")
		}
		for _, match := range mappedModule.FindAllStringSubmatch(string(content), -1) {
			if root, isNamedAlike := strings.CutSuffix(match[2], "/"+slashed(match[1])); isNamedAlike {
				targets = append(targets, root)
			}
		}
		for _, target := range targets {
			if folder, isInside := inCheckout(l.in, strings.TrimSpace(target)); isInside {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// sourceFolders are where a project keeps its packages, if not at its top.
var sourceFolders = []string{"src", "lib", "python", "source", "packages"}

// installedFolders returns the folders that contain a package of the repository which is also installed in the
// environment, from any source.
func (l launch) installedFolders() (folders []string) {
	isInstalled := map[string]bool{}
	for _, entry := range l.environment.installed {
		// An entry is a package, a module, or metadata such as "shop_core-1.0.dist-info".
		name, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(entry), ".py"), "-")
		isInstalled[strings.ToLower(name)] = true
	}
	for _, file := range l.in.Paths {
		if !isModule(file) {
			continue
		}
		around := l.projects.enclosing(file)
		root, inside := around.folder, strings.TrimPrefix(file, around.folder+"/")
		if first, rest, _ := strings.Cut(inside, "/"); slices.Contains(sourceFolders, first) && !isPackage(l.in, path.Join(root, first)) {
			root, inside = path.Join(root, first), rest
		}
		top, _, _ := strings.Cut(strings.TrimSuffix(inside, ".py"), "/")
		isCandidate := around.hasManifest && isInstalled[strings.ToLower(top)] && !slices.Contains(folders, root)
		if isCandidate && !testpath.IsTest(file) && !testpath.IsExample(file) {
			folders = append(folders, root)
		}
	}
	return folders
}

package php

// This file indexes what the project declares. It searches the files' text, which is much quicker than parsing them,
// and errs only by finding too much. PHP ignores the case of classes and functions, so the indexes are in lower case.

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/ignore"
	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

var (
	namespaceDeclaration = regexp.MustCompile(`namespace\s+([\w\\\x{80}-\x{10FFFF}]+)\s*[;{/#]`)
	// classDeclarations are separate patterns, because a pattern that starts with a literal is many times faster to
	// search for.
	classDeclarations = []*regexp.Regexp{declarationOf("class"), declarationOf("interface"), declarationOf("trait"), declarationOf("enum")}
	// functionDeclaration captures the name, and the text up to the body.
	functionDeclaration = regexp.MustCompile(`function\s+&?\s*(\w+)\s*\(([^{;]*)`)
	referenceParameter  = regexp.MustCompile(`&\s*(?:\.\.\.)?\s*\$`)
)

func declarationOf(keyword string) *regexp.Regexp {
	return regexp.MustCompile(keyword + `[ \t]+([\w\x{80}-\x{10FFFF}]+)`)
}

type project struct {
	in *tool.Workspace
	// texts are in lower case.
	texts map[string]string
	roots []root
	// ignored matches the files that a build may generate.
	ignored ignore.Rules
	// foreign are the namespaces that the locked dependencies load.
	foreign []string
	// classes and takesReference are built on first use. takesReference has a key for every function and method.
	classes, takesReference map[string]bool
}

// root is one entry of a PSR-4 map.
type root struct {
	prefix, folder string
	// isShared is set if a dependency or a generator may have classes in the same namespace.
	isShared bool
}

// manifest is a composer.json, or a package in a composer.lock.
type manifest struct {
	Name        string
	Require     map[string]string
	RequireDev  map[string]string `json:"require-dev"`
	Autoload    autoload
	AutoloadDev autoload `json:"autoload-dev"`
}

type autoload struct {
	PSR4 map[string]folders `json:"psr-4"`
	PSR0 map[string]folders `json:"psr-0"`
}

// folders are written as a list, or as one string.
type folders []string

func (f *folders) UnmarshalJSON(text []byte) error {
	var only string
	if json.Unmarshal(text, &only) == nil {
		*f = folders{only}
		return nil
	}
	return json.Unmarshal(text, (*[]string)(f))
}

func readProject(in *tool.Workspace) (*project, error) {
	texts, err := in.Texts()
	if err != nil {
		return nil, err
	}
	p := &project{in: in, texts: texts}
	p.ignored = ignore.New(func(file string) string {
		text, _ := in.ReadPlain(file) // most folders have no such file
		return string(text)
	})
	for _, file := range in.Files {
		switch path.Base(file) {
		case "composer.json":
			p.addManifest(path.Dir(file), texts[file])
		case "composer.lock":
			p.addLock(texts[file])
		}
		texts[file] = strings.ToLower(texts[file])
	}
	return p, nil
}

func (p *project) addManifest(folder, text string) {
	var own manifest
	_ = json.Unmarshal([]byte(text), &own) // a broken manifest declares no namespace, and the syntax rule reports it
	for _, loader := range []autoload{own.Autoload, own.AutoloadDev} {
		for _, prefix := range slices.Sorted(maps.Keys(loader.PSR4)) {
			for _, below := range loader.PSR4[prefix] {
				if prefix != "" {
					p.roots = append(p.roots, root{prefix: strings.ToLower(prefix), folder: path.Join(folder, below), isShared: own.mayShare(prefix)})
				}
			}
		}
	}
}

// mayShare reports whether other code may add classes to a namespace: the project requires a package from the same
// vendor, or Magento, which generates classes.
func (m manifest) mayShare(prefix string) bool {
	top, _, _ := strings.Cut(strings.ToLower(prefix), `\`)
	ownVendor, _, _ := strings.Cut(m.Name, "/")
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(m.Require)), maps.Keys(m.RequireDev)) {
		vendor, _, _ := strings.Cut(name, "/")
		// Skip App\: applications keep their template's package name, such as laravel/laravel, whose vendor is not
		// really theirs.
		if vendor == "magento" || top != "app" && (vendor == ownVendor || strings.ReplaceAll(vendor, "-", "") == top) {
			return true
		}
	}
	return false
}

func (p *project) addLock(text string) {
	var lock struct {
		Packages    []manifest
		PackagesDev []manifest `json:"packages-dev"`
	}
	_ = json.Unmarshal([]byte(text), &lock) // the syntax rule reports broken JSON
	for _, next := range slices.Concat(lock.Packages, lock.PackagesDev) {
		for _, prefix := range slices.AppendSeq(slices.Collect(maps.Keys(next.Autoload.PSR4)), maps.Keys(next.Autoload.PSR0)) {
			// Skip App\ and Database\: some tools, such as Pint, are applications that use those namespaces but run
			// separately.
			if prefix = strings.ToLower(prefix); prefix != "" && prefix != `app\` && !strings.HasPrefix(prefix, `database\`) {
				p.foreign = append(p.foreign, prefix)
			}
		}
	}
}

// classesIn returns the full names of the classes that a text may declare, in lower case.
func classesIn(text string) map[string]bool {
	text = strings.ToLower(text)
	classes := map[string]bool{}
	namespaces := namespaceDeclaration.FindAllStringSubmatch(text, -1)
	for _, pattern := range classDeclarations {
		for _, class := range pattern.FindAllStringSubmatch(text, -1) {
			for _, namespace := range namespaces {
				classes[namespace[1]+`\`+class[1]] = true
			}
		}
	}
	return classes
}

func shortName(class string) string { return class[strings.LastIndex(class, `\`)+1:] }

// lacks reports whether a class is in one of the project's own namespaces, and is not declared.
func (p *project) lacks(class string) (isMissing, isCertain bool) {
	lower := strings.ToLower(class)
	isCertain = true
	for _, next := range p.roots {
		if !strings.HasPrefix(lower, next.prefix) || len(class) != len(lower) {
			continue
		}
		expected := path.Join(next.folder, strings.ReplaceAll(class[len(next.prefix):], `\`, "/")+".php")
		if p.isOutOfSight(expected) || classesIn(p.texts[expected])[lower] || p.ignored.Match(expected) {
			return false, false
		}
		isMissing, isCertain = true, isCertain && !next.isShared
	}
	isForeign := slices.ContainsFunc(p.foreign, func(prefix string) bool { return strings.HasPrefix(lower, prefix) })
	return isMissing && !isForeign && !p.declares(lower) && !p.mayAlias(lower), isCertain
}

// isOutOfSight reports whether a file lies in a submodule, or is too large to be copied.
func (p *project) isOutOfSight(file string) bool {
	_, isListed := slices.BinarySearch(p.in.Paths, file)
	_, isCopied := p.texts[file]
	return isListed && !isCopied || p.in.IsInLink(path.Dir(file))
}

func (p *project) declares(class string) bool {
	if p.classes == nil {
		p.classes = map[string]bool{}
		for _, text := range p.texts {
			maps.Copy(p.classes, classesIn(text))
		}
	}
	return p.classes[class]
}

func (p *project) mayAlias(class string) bool {
	for _, text := range p.texts {
		if strings.Contains(text, "class_alias") && strings.Contains(text, shortName(class)) {
			return true
		}
	}
	return false
}

// passing reports whether the project has functions or methods of a name, and whether any takes a reference.
func (p *project) passing(function string) (isDeclared, takesReference bool) {
	if p.takesReference == nil {
		p.takesReference = map[string]bool{}
		for _, text := range p.texts {
			for _, match := range functionDeclaration.FindAllStringSubmatch(text, -1) {
				p.takesReference[match[1]] = p.takesReference[match[1]] || referenceParameter.MatchString(match[2])
			}
		}
	}
	takesReference, isDeclared = p.takesReference[strings.ToLower(function)]
	return isDeclared, takesReference
}

package change

import (
	"path"
	"strings"
)

type nameSet map[string]bool

func names(list string) nameSet {
	set := nameSet{}
	for name := range strings.FieldsSeq(list) {
		set[name] = true
	}
	return set
}

var (
	lockNames = names("package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum go.work.sum")
	assetExts = names(`.png .jpg .jpeg .gif .bmp .ico .svg .webp .tiff .tif
		.otf .ttf .woff .woff2 .eot .pdf .p12 .jks .keystore`)
	documentExts = names(`.md .markdown .mkd .mdown .mdx .rst .adoc .asciidoc .txt .text
		.org .tex .texi .texinfo .pod .rdoc`)

	// A file with one of these names is source whatever bytes it holds, so a
	// stray NUL cannot take it out of the review.
	sourceExts = names(`.go .mod .c .h .cc .cpp .cxx .c++ .hpp .hh .hxx .inc .m .mm .cs .fs .vb .rs .zig
		.java .kt .kts .scala .sc .groovy .gradle .clj .swift .dart .py .pyi .pyx .rb .rake .php .phtml
		.pl .pm .lua .r .jl .ex .exs .erl .hrl .hs .ml .mli .nim .sol .s .asm .cu .tcl .awk
		.js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .html .htm .css .scss .less .jsp .erb
		.sh .bash .zsh .fish .ps1 .psm1 .bat .cmd .vbs .sql .proto .graphql .tf .hcl .nix .cmake .mk .bzl
		.json .jsonl .yaml .yml .toml .xml .ini .conf .cfg .env .properties .csproj .rc`)
	sourceNames = names(`makefile gnumakefile dockerfile containerfile jenkinsfile rakefile gemfile
		vagrantfile justfile build workspace .gitattributes .gitmodules`)

	archiveExts = names(`.zip .jar .war .aar .apk .whl .gz .tgz .bz2 .xz .zst .7z .rar .tar .deb .rpm
		.so .a .o .dylib .dll .lib .exe .bin .class .pyc .wasm .db .sqlite .mp3 .mp4 .wav .docx .xlsx`)
)

func nameAndExt(file string) (name, ext string) {
	name = strings.ToLower(path.Base(file))
	return name, path.Ext(name)
}

// builtinCategories gives the categories that a file's name calls for, or the
// reason why it has none.
func builtinCategories(file string) ([]Category, Skip) {
	name, ext := nameAndExt(file)
	switch {
	case ext == ".lock" || lockNames[name]:
		return nil, SkipLockFile
	case assetExts[ext]:
		return nil, SkipAsset
	case documentExts[ext] && !isBuildText(strings.ToLower(file)):
		return []Category{Documentation}, ""
	default:
		return Categories(), ""
	}
}

// isBuildText picks out the .txt files that steer a build.
func isBuildText(file string) bool {
	name := path.Base(file)
	if path.Ext(name) != ".txt" {
		return false
	}
	return name == "cmakelists.txt" || name == "conanfile.txt" || strings.HasPrefix(name, "constraints") ||
		strings.Contains(name, "requirements") || path.Base(path.Dir(file)) == "requirements"
}

func hasSourceName(file string) bool {
	name, ext := nameAndExt(file)
	return sourceExts[ext] || documentExts[ext] || sourceNames[name]
}

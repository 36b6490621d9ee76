package change

// This file classifies files by name. A name selects the categories to review, but a binary type's name alone never
// skips a file: its content must be binary too.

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
	// Package managers write these. Any other *.lock file could contain anything, and is reviewed.
	lockNames = names(`package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock deno.lock
		go.sum go.work.sum gopkg.lock glide.lock cargo.lock poetry.lock uv.lock pdm.lock pipfile.lock pixi.lock
		gemfile.lock berksfile.lock podfile.lock composer.lock mix.lock rebar.lock pubspec.lock paket.lock
		flake.lock devbox.lock chart.lock conan.lock renv.lock shard.lock buf.lock stack.yaml.lock module.bazel.lock`)

	documentExts = names(`.md .markdown .mkd .mdown .rst .adoc .asciidoc .txt .text .org .tex .texi .texinfo .pod .rdoc`)

	// Tools run or read files with these extensions whatever bytes they contain, so such a file is
	// never skipped as binary.
	codeExts = names(`.go .c .h .cc .cpp .cxx .c++ .hpp .hh .hxx .inc .m .mm .cs .fs .vb .rs .zig
		.java .kt .kts .scala .sc .groovy .clj .swift .dart .py .pyi .pyx .pyw .rb .rake .php .phtml .phar
		.pl .pm .cgi .lua .r .jl .ex .exs .erl .hrl .hs .ml .mli .nim .sol .s .asm .cu .tcl .awk
		.js .mjs .cjs .jsx .ts .mts .cts .tsx .vue .svelte .astro .mdx .html .htm .xhtml .css .scss .less
		.jsp .jspx .asp .aspx .ascx .ashx .asmx .cshtml .razor .cfm .erb .ejs .twig .hta
		.sh .bash .zsh .ksh .fish .ps1 .psm1 .bat .cmd .vbs .sql .proto .graphql .tf .hcl .nix .cmake .mk .bzl`)
	configExts = names(`.json .jsonl .ipynb .yaml .yml .toml .xml .ini .conf .cfg .config .env .properties
		.mod .gradle .csproj .rc .pth`)
	configNames = names(`makefile gnumakefile dockerfile containerfile jenkinsfile rakefile gemfile
		vagrantfile justfile build workspace .gitattributes .gitmodules .htaccess`)

	assetExts = names(`.png .jpg .jpeg .gif .bmp .ico .icns .webp .avif .heic .tiff .tif .psd .xcf .ai
		.otf .ttf .ttc .woff .woff2 .eot .pdf .p12 .pfx .jks .keystore .der`)
	binaryExts = names(`.zip .jar .war .aar .apk .whl .egg .nupkg .gz .tgz .bz2 .xz .zst .lz4 .lzma .br .7z .rar .tar
		.deb .rpm .dmg .iso .img .so .a .o .obj .syso .dylib .dll .lib .exe .pdb .class .pyc .wasm .mo .snk
		.bin .dat .pack .idx .pb .db .sqlite .sqlite3 .rdb .mmdb .parquet .avro .orc .arrow .feather .bson .cbor
		.msgpack .npy .npz .h5 .tflite .onnx .safetensors .gguf
		.mp3 .mp4 .m4a .wav .ogg .flac .webm .mov .avi .mkv .glb .fbx .blend
		.doc .xls .ppt .docx .xlsx .pptx .odt .ods .odp .pcap .pcapng .lockb .ds_store`)

	// The tools that read these file types honour a UTF-16 byte order mark. Other tools would treat the
	// mark as two stray bytes and run the rest as plain text, so decoding their files as UTF-16 would
	// hide that code from the reviewer.
	markedExts = names(`.ps1 .psm1 .psd1 .ps1xml .cs .vb .vbs .rc .reg .inf .txt .strings
		.xml .xsd .xslt .xaml .resx .plist .manifest .config .wxs .sln .csproj .vbproj .vcxproj .props .targets`)
)

func nameAndExt(file string) (name, ext string) {
	name = strings.ToLower(path.Base(file))
	return name, path.Ext(name)
}

// IsLockFile reports whether the file has the name of a package manager's lock file.
func IsLockFile(file string) bool {
	name, _ := nameAndExt(file)
	return lockNames[name] || strings.HasSuffix(name, ".gemfile.lock")
}

// builtinCategories returns the categories that a file calls for, and the reason to skip it if it is a lock file.
func builtinCategories(side Side) ([]Category, Skip) {
	switch {
	// Executables and symlinks get every category, since the name says nothing about what they do or where they point.
	case side.Kind == Executable || side.Kind == Symlink:
		return Categories(), ""
	case IsLockFile(side.Path):
		return Categories(), SkipLockFile
	case IsDocument(side.Path):
		return []Category{Documentation}, ""
	default:
		return Categories(), ""
	}
}

// IsDocument reports whether a file's name says that it is prose.
func IsDocument(file string) bool {
	_, ext := nameAndExt(file)
	return documentExts[ext] && !isBuildText(strings.ToLower(file))
}

// isBuildText reports whether a .txt file configures a build, as CMakeLists.txt and requirements.txt do.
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
	return codeExts[ext] || configExts[ext] || documentExts[ext] || configNames[name]
}

// binaryByName returns the reason to skip a file of this name if it really is binary, or "".
func binaryByName(file string) Skip {
	switch _, ext := nameAndExt(file); {
	case assetExts[ext]:
		return SkipAsset
	case binaryExts[ext]:
		return SkipBinary
	}
	return ""
}

// LooksBinary reports whether the entry's name suggests a binary file or an image, which will probably be skipped once
// its content is read.
func (e Entry) LooksBinary() bool { return looksBinary(e.Path()) }

func looksBinary(file string) bool { return binaryByName(file) != "" || isSVG(file) }

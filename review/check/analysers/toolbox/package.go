package toolbox

import (
	"maps"
	"runtime"
	"slices"
)

// Platform is a system and a processor, as Go names them.
type Platform string

// The platforms for which tools are pinned.
const (
	LinuxAMD64  Platform = "linux-amd64"
	LinuxARM64  Platform = "linux-arm64"
	DarwinAMD64 Platform = "darwin-amd64"
	DarwinARM64 Platform = "darwin-arm64"
)

// Platforms lists the platforms for which tools are pinned.
func Platforms() []Platform {
	return []Platform{LinuxAMD64, LinuxARM64, DarwinAMD64, DarwinARM64}
}

// ThisPlatform is the platform that the program runs on. Tools may not be pinned for it.
const ThisPlatform = Platform(runtime.GOOS + "-" + runtime.GOARCH)

// Registry is where a tool's makers publish it.
type Registry string

// The registries that tools come from.
const (
	PyPI Registry = "PyPI"
	NPM  Registry = "npm"
)

// Package is one version of a tool, as its makers publish it.
type Package struct {
	Name, Version string
	Registry      Registry
	// Program is the executable's path among the unpacked files, with forward slashes.
	Program  string
	Archives map[Platform]Archive
}

// Archive is the wheel or the npm tarball that contains a tool for one platform.
type Archive struct {
	// Project is the name of the PyPI project or npm package that publishes File. On npm, each platform has a package
	// of its own.
	Project, File string
	Bytes         int64
	// SHA256 is the checksum of the file, in hexadecimal.
	SHA256 string
	// Content is the checksum of the unpacked files, in the form that go.sum uses.
	Content string
}

// Platforms lists the platforms for which the package is pinned, in order.
func (p Package) Platforms() []Platform {
	return slices.Sorted(maps.Keys(p.Archives))
}

// String returns the name and the version.
func (p Package) String() string {
	return p.Name + " " + p.Version
}

func (p Package) folderName(platform Platform) string {
	return p.Name + "-" + p.Version + "-" + string(platform)
}

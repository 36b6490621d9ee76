package main

import "github.com/orangu/orangu/review/check/analysers/toolbox"

// tool is the part of a toolbox.Package that a maintainer chooses.
type tool struct {
	// Variable is its name in Go, and About ends that variable's comment.
	Variable, About        string
	Name, Version, Program string
	Registry               toolbox.Registry
	builds                 builds
}

// builds names each platform's file: by a wheel's platform tag, or by the name of an npm package.
// For Linux, choose a static build, which runs on Alpine as well as on an old glibc.
type builds map[toolbox.Platform]string

var wheels = builds{
	toolbox.LinuxAMD64:  "musllinux_1_2_x86_64",
	toolbox.LinuxARM64:  "musllinux_1_2_aarch64",
	toolbox.DarwinAMD64: "macosx_10_12_x86_64",
	toolbox.DarwinARM64: "macosx_11_0_arm64",
}

var tools = []tool{
	{
		Variable: "Ruff", About: "Astral's linter for Python",
		Name: "ruff", Version: "0.17.8", Program: "ruff", Registry: toolbox.PyPI, builds: wheels,
	},
	{
		Variable: "Ty", About: "Astral's type checker for Python",
		Name: "ty", Version: "1.5.0", Program: "ty", Registry: toolbox.PyPI, builds: wheels,
	},
	{
		Variable: "Zizmor", About: "a security linter for GitHub Actions",
		Name: "zizmor", Version: "1.34.0", Program: "zizmor", Registry: toolbox.PyPI, builds: wheels,
	},
	{
		Variable: "TypeScript", About: "the native TypeScript compiler, with the declarations of the standard library beside it",
		Name: "tsc", Version: "7.1.2", Program: "lib/tsc", Registry: toolbox.NPM,
		builds: builds{
			toolbox.LinuxAMD64:  "@typescript/typescript-linux-x64",
			toolbox.LinuxARM64:  "@typescript/typescript-linux-arm64",
			toolbox.DarwinAMD64: "@typescript/typescript-darwin-x64",
			toolbox.DarwinARM64: "@typescript/typescript-darwin-arm64",
		},
	},
	{
		// From 1.17.0 on, the official npm packages contain a Node addon instead of a standalone program.
		Variable: "Oxlint", About: "a linter for JavaScript and TypeScript, in the last version on npm that runs without Node",
		Name: "oxlint", Version: "1.16.0", Program: "oxlint", Registry: toolbox.NPM,
		builds: builds{
			toolbox.LinuxAMD64:  "@oxlint/linux-x64-musl",
			toolbox.LinuxARM64:  "@oxlint/linux-arm64-musl",
			toolbox.DarwinAMD64: "@oxlint/darwin-x64",
			toolbox.DarwinARM64: "@oxlint/darwin-arm64",
		},
	},
}

var platformConstants = map[toolbox.Platform]string{
	toolbox.LinuxAMD64:  "LinuxAMD64",
	toolbox.LinuxARM64:  "LinuxARM64",
	toolbox.DarwinAMD64: "DarwinAMD64",
	toolbox.DarwinARM64: "DarwinARM64",
}

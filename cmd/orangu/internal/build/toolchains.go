package build

import (
	"cmp"
	"slices"
	"strconv"
)

func run(args ...string) Step { return Step{Args: args} }

// withJobs adds the toolchain's flag for the number of jobs, if one was asked for.
func (r Request) withJobs(flag string, args ...string) []string {
	if r.Workers <= 0 {
		return args
	}
	return append(args, flag, strconv.Itoa(r.Workers))
}

// withTarget appends the optional flag and the target to args, if a target was named.
func (r Request) withTarget(args []string, flag ...string) []string {
	if r.Target == "" {
		return args
	}
	return slices.Concat(args, flag, []string{r.Target})
}

func (r Request) make() Step { return run(r.withTarget(r.withJobs("-j", "make"))...) }

// formatC runs the project's own formatting script, if it has one.
func (r Request) formatC() []Step {
	if !r.has("clang-format.sh") {
		return nil
	}
	return []Step{run("bash", "clang-format.sh")}
}

// distclean clears what an earlier ./configure left among the sources.
func (r Request) distclean() []Step {
	if !r.has("config.status") || !r.has(makefiles...) {
		return nil
	}
	return []Step{run("make", "distclean")}
}

// isConfigured reports whether the last configuration is still valid, and its output file still exists.
func (r Request) isConfigured(output string) bool { return r.Configured && r.has(output) }

func configure(args ...string) Step { return Step{Args: args, Configures: true} }

func (r Request) plainMake() []Step { return append(r.formatC(), r.make()) }

func (Request) python() []Step { return []Step{run("pip", "install", "-e", ".")} }

func (r Request) cargo() []Step {
	var options []string
	if r.Profile == Release {
		options = append(options, "--release")
	}
	options = r.withJobs("--jobs", options...)
	options = r.withTarget(options, "--bin")
	return []Step{
		run("cargo", "fmt"),
		run("cargo", "clippy"),
		run(append([]string{"cargo", "build"}, options...)...),
		run(append([]string{"cargo", "test"}, options...)...),
	}
}

func (r Request) cmake() []Step {
	buildType := "Release"
	if r.Profile == Debug {
		buildType = "Debug"
	}
	steps := r.formatC()
	if !r.isConfigured("build/CMakeCache.txt") {
		steps = append(steps, configure("cmake", "-S", ".", "-B", "build", "-DCMAKE_BUILD_TYPE="+buildType))
	}
	compile := r.withJobs("-j", "cmake", "--build", "build")
	return append(steps, run(r.withTarget(compile, "--target")...))
}

func (r Request) autotools() []Step {
	flags := "-O2"
	if r.Profile == Debug {
		flags = "-g -O0"
	}
	steps := r.formatC()
	if !r.isConfigured("config.status") {
		steps = append(steps, r.distclean()...)
		steps = append(steps, configure("sh", "./configure", "CFLAGS="+flags, "CXXFLAGS="+flags))
	}
	return append(steps, r.make())
}

func (r Request) meson() []Step {
	const output = "build/build.ninja"
	steps := append(r.formatC(), r.distclean()...)
	if !r.isConfigured(output) {
		setup := []string{"meson", "setup", "build"}
		if r.has(output) {
			setup = append(setup, "--reconfigure")
		}
		setup = append(setup, "--buildtype="+string(r.Profile))
		steps = append(steps, configure(setup...))
	}
	compile := r.withJobs("-j", "meson", "compile", "-C", "build")
	return append(steps, run(r.withTarget(compile)...))
}

func (r Request) maven() []Step {
	args := []string{"mvn"}
	if r.Profile == Release {
		args = append(args, "-P", "release")
	}
	args = append(args, cmp.Or(r.Target, "package"))
	return append(r.frontend(), run(args...))
}

// frontend checks the web part of a Maven project, if it has one.
func (r Request) frontend() []Step {
	const dir = "src/frontend"
	if !r.has(dir) {
		return nil
	}
	npm := func(args ...string) Step { return Step{Dir: dir, Args: append([]string{"npm"}, args...)} }
	var steps []Step
	// npm writes node_modules/.package-lock.json when it installs. If package-lock.json is newer, the packages are stale.
	if r.modified(dir+"/node_modules/.package-lock.json") <= r.modified(dir+"/package-lock.json") {
		steps = append(steps, npm("ci"))
	}
	return append(steps, npm("run", "fix"), npm("run", "check"))
}

func (r Request) golang() []Step {
	args := r.withJobs("-p", "go", "build")
	if r.Profile == Debug {
		args = append(args, "-gcflags=all=-N -l")
	}
	args = append(args, cmp.Or(r.Target, "./..."))
	return []Step{run(args...)}
}

package lockfile

import "slices"

var (
	npmHosts    = []string{"registry.npmjs.org", "registry.npmjs.com", "registry.yarnpkg.com"}
	pythonHosts = []string{"pypi.org", "pypi.python.org", "files.pythonhosted.org"}
	rubyHosts   = []string{"rubygems.org"}
	cargoHosts  = []string{"crates.io", "index.crates.io", "static.crates.io"}
	// Packagist keeps no archives, and sends Composer to the forge of each package.
	composerHosts = []string{"packagist.org", "repo.packagist.org", "github.com", "gitlab.com", "bitbucket.org"}
	otherHosts    = []string{
		"pub.dev", "pub.dartlang.org", "cdn.cocoapods.org", "repo.hex.pm", "jsr.io", "npm.jsr.io", "deno.land",
		"conda.anaconda.org", "api.nuget.org", "repo.maven.apache.org", "repo1.maven.org", "releases.nixos.org",
		"channels.nixos.org", "cloud.r-project.org", "cran.r-project.org",
	}
)

// ecosystem is a set of package managers that install from the same registry, so that one can replace another.
type ecosystem string

const (
	npm      ecosystem = "npm"
	python   ecosystem = "python"
	ruby     ecosystem = "ruby"
	cargo    ecosystem = "cargo"
	composer ecosystem = "composer"
)

// ecosystemOf returns the ecosystem for a lock file's name. An unlisted name is an ecosystem of its own.
func ecosystemOf(name string) ecosystem {
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock":
		return npm
	case "poetry.lock", "uv.lock", "pdm.lock", "pipfile.lock":
		return python
	case "gemfile.lock":
		return ruby
	case "cargo.lock":
		return cargo
	case "composer.lock":
		return composer
	default:
		return ecosystem(name)
	}
}

// registriesOf returns the hosts that a lock file's package manager downloads from by default. A lock file of an
// unlisted ecosystem may use the other ecosystems' registries.
func registriesOf(name string) []string {
	switch ecosystemOf(name) {
	case npm:
		return npmHosts
	case python:
		return pythonHosts
	case ruby:
		return rubyHosts
	case cargo:
		return cargoHosts
	case composer:
		return composerHosts
	default:
		return slices.Concat(npmHosts, pythonHosts, rubyHosts, cargoHosts, otherHosts)
	}
}

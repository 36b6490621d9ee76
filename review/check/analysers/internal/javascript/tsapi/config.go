package tsapi

import "slices"

// Config is a tsconfig.json with all that it extends. Its paths are absolute, except the targets of Paths.
type Config struct {
	FileNames []string
	Options   struct {
		Strictness
		Environment
	}
	Errors []Diagnostic
}

// Strictness contains the options that decide which types fit each other. One that is not set is nil.
type Strictness struct {
	Strict                     *bool `json:"strict,omitempty"`
	StrictNullChecks           *bool `json:"strictNullChecks,omitempty"`
	StrictFunctionTypes        *bool `json:"strictFunctionTypes,omitempty"`
	StrictBindCallApply        *bool `json:"strictBindCallApply,omitempty"`
	NoImplicitAny              *bool `json:"noImplicitAny,omitempty"`
	NoImplicitThis             *bool `json:"noImplicitThis,omitempty"`
	UseUnknownInCatchVariables *bool `json:"useUnknownInCatchVariables,omitempty"`
	NoUncheckedIndexedAccess   *bool `json:"noUncheckedIndexedAccess,omitempty"`
	ExactOptionalPropertyTypes *bool `json:"exactOptionalPropertyTypes,omitempty"`
}

// Environment contains the options that say where code runs, and what its imports mean.
type Environment struct {
	Verbatim
	// Lib has names such as "lib.dom.d.ts".
	Lib              []string
	JSX              JSX
	ModuleResolution ModuleResolution
	ModuleDetection  ModuleDetection
	// The targets of Paths are relative to BaseURL if that is set, and otherwise to PathsBasePath.
	Paths                  map[string][]string
	BaseURL, PathsBasePath string
}

// Verbatim is those options of an [Environment] that the compiler reports in the same form as it accepts them.
type Verbatim struct {
	AllowJS                   bool     `json:"allowJs,omitempty"`
	ExperimentalDecorators    bool     `json:"experimentalDecorators,omitempty"`
	JSXImportSource           string   `json:"jsxImportSource,omitempty"`
	JSXFactory                string   `json:"jsxFactory,omitempty"`
	JSXFragmentFactory        string   `json:"jsxFragmentFactory,omitempty"`
	Types                     []string `json:"types,omitzero"`
	TypeRoots                 []string `json:"typeRoots,omitempty"`
	RootDirs                  []string `json:"rootDirs,omitempty"`
	ModuleSuffixes            []string `json:"moduleSuffixes,omitempty"`
	CustomConditions          []string `json:"customConditions,omitempty"`
	ResolvePackageJSONExports *bool    `json:"resolvePackageJsonExports,omitempty"`
}

// JSX is a value of the option of that name.
type JSX int

// IsAutomatic reports whether tags are compiled to calls of a runtime that needs no import.
func (j JSX) IsAutomatic() bool {
	const reactJSX, reactJSXDev = 4, 5
	return j == reactJSX || j == reactJSXDev
}

// ModuleResolution is a value of the option of that name.
type ModuleResolution int

// Node10 is also written "node". It takes no notice of a package's exports.
const Node10 ModuleResolution = 2

// ModuleDetection is a value of the option of that name.
type ModuleDetection int

// Force makes a module of every file.
const Force ModuleDetection = 3

// Config reads a tsconfig.json as it now is on disk. It accepts options that this version has removed.
func (s *Session) Config(file string) Config {
	return ask[Config](s, "parseConfigFile", params{File: file})
}

// IsPartial reports whether the file is malformed, or extends one that is missing.
func (c Config) IsPartial() bool {
	const firstOfTypes, cannotRead, notFound, circular = 2000, 5083, 6053, 18000
	return slices.ContainsFunc(c.Errors, func(d Diagnostic) bool {
		return d.Code < firstOfTypes || d.Code == cannotRead || d.Code == notFound || d.Code == circular
	})
}

// Package nodejs runs a project's installed JavaScript programs, such as a test runner or a linter, on its copy.
//
// It finds Node (node.go), reads the project's packages (manifest.go, packages.go), and creates node_modules folders in
// the copy that link to what the checkout has installed (modules.go).
package nodejs

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/orangu/orangu/review/execute"
)

// Node is an installed Node.js.
type Node struct {
	// Program is the real path of the executable. Version looks like "22.1.0".
	Program, Version string
}

// FindNode returns the Node.js on the user's PATH. The error is an [execute.Missing] if there is none.
func FindNode(ctx context.Context, in *execute.Workspace) (Node, error) {
	program := in.LookUp("node")
	if program == "" {
		return Node{}, execute.Missing("Node.js is not installed. Install it from https://nodejs.org.")
	}
	// The program on PATH may be a version manager's shim, so ask it for the real executable.
	printed, err := execute.Ask(ctx, []string{"NODE_OPTIONS="}, program, "--print", `process.versions.node + " " + process.execPath`)
	if err != nil {
		return Node{}, execute.Missing(fmt.Sprintf("%s does not start outside the project (%v). Choose a default version of Node.js.", program, err))
	}
	version, actual, _ := strings.Cut(strings.TrimSpace(string(printed)), " ")
	if !filepath.IsAbs(actual) {
		return Node{}, fmt.Errorf("%s does not say where it is installed", program)
	}
	return Node{Program: actual, Version: version}, nil
}

// files returns the paths that Node needs in order to start. The rest of its installation stays hidden, since etc/npmrc
// may contain a token.
func (n Node) files() []string {
	libraries := filepath.Join(filepath.Dir(filepath.Dir(n.Program)), "lib")
	// The official builds are one file. Those of conda and some distributions load a library.
	if shared, _ := filepath.Glob(filepath.Join(libraries, "libnode.*")); len(shared) > 0 {
		return []string{n.Program, libraries}
	}
	return []string{n.Program}
}

package project_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/hometest"
	"github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// This reviews what is staged in a folder, and then lets the finding through on a person's word.
func Example() {
	dir, endpoint, home, cleanUp := stagedChange()
	defer cleanUp()
	ctx := context.Background()

	// With no Endpoint, the bundled engine answers. With no Home, the user's own settings and cache are used.
	p, err := project.Open(ctx, dir, project.Options{Endpoint: &endpoint, Home: home})
	if err != nil {
		log.Panic(err)
	}
	report, err := p.Review(ctx, git.Selection{Staged: true}, project.ReviewOptions{})
	if err != nil {
		log.Panic(err)
	}
	// No error is not a pass. Only the state says that.
	fmt.Println(report.State())

	var id string
	for file, check := range report.Checks() {
		for _, finding := range check.Findings {
			fmt.Printf("%s:%d (%s, blocks: %t)\n", file.Path, finding.Line, finding.Severity, finding.Blocks())
			id = finding.ID()
		}
	}

	word := project.Override{Action: project.Remove, Path: "pay.go", Finding: id, Reason: "It is meant to."}
	if err := p.Override(ctx, report, word); err != nil {
		log.Panic(err)
	}
	fmt.Println(report.State())

	// Output:
	// failed
	// pay.go:3 (major, blocks: true)
	// passed
}

// stagedChange stands in for your repository and your model's server.
func stagedChange() (dir, endpoint, home string, cleanUp func()) {
	scratch, err := os.MkdirTemp("", "orangu-example-")
	if err != nil {
		log.Panic(err)
	}
	const script = `git init -q repo && cd repo &&
		printf 'package pay\n\nfunc Half(cents int) int { return cents / 2 } // BUG: rounds down\n' > pay.go &&
		git add pay.go`
	setUp := exec.Command("sh", "-c", script)
	setUp.Dir, setUp.Env = scratch, append(os.Environ(), gittest.Env()...)
	if err := setUp.Run(); err != nil {
		log.Panic(err)
	}
	home = filepath.Join(scratch, "home")
	if err := hometest.Write(home, ""); err != nil {
		log.Panic(err)
	}
	server := modeltest.Start(modeltest.Marks)
	return filepath.Join(scratch, "repo"), server.URL, home, func() {
		server.Close()
		_ = os.RemoveAll(scratch)
	}
}

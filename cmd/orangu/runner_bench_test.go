package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/orangu/orangu/internal/testkit/gittest"
	"github.com/orangu/orangu/internal/testkit/peertest"
	"github.com/orangu/orangu/internal/testkit/sourcetest"
)

// BenchmarkAJobsStart times a pull request's job under act, from act's start until the job starts orangu.
// The caches are warm: they hold a build, ruff and ty and, for the bundled engine, random bytes of the default model's size.
func BenchmarkAJobsStart(b *testing.B) {
	const goal = 10 * time.Second
	for name, modelMegabytes := range map[string]int{"server": 0, "bundled": 1450} {
		b.Run(name, func(b *testing.B) {
			started := filepath.Join(b.TempDir(), "started")
			a := newActions(b, "https://github.com", nil, func(source sourcetest.Source) []string {
				makeFullSize(b, source, started, modelMegabytes)
				return append(atItsCommit(source), "--run")
			})
			if modelMegabytes > 0 {
				a.review = strings.Replace(a.review, fmt.Sprintf("endpoint: %q", a.model.URL), "model: a/b", 1)
			}
			a.pushed("main", a.Base, a.Base)
			a.start(strings.Replace(a.review, toolchainPlaceholder, "- run: "+storePythonTools(b, "$RUNNER_TEMP/orangu/home"), 1), true)
			a.push(Files{"a.go": "a\n"})
			for b.Loop() {
				begin := time.Now()
				wantText(b, a.start(a.review, true), "NOT set up Go", "NOT Main Fetch the model")
				mark, err := os.Stat(started)
				if err != nil {
					b.Fatal(err)
				}
				took := mark.ModTime().Sub(begin)
				b.ReportMetric(took.Seconds(), "s-before-review")
				b.ReportMetric(float64(took)/float64(goal), "of-goal")
			}
		})
	}
}

// makeFullSize gives the source all of orangu's files. Its build is as large as a real one, and only marks that it has started.
func makeFullSize(b *testing.B, source sourcetest.Source, started string, modelMegabytes int) {
	b.Helper()
	makefile := textOf(b, source.Dir+"/Makefile")
	At(b, "../..").Git("checkout-index", "--all", "--force", "--prefix="+source.Dir+"/")
	source.Commit(Files{
		"Makefile": makefile + "\tcp " + peertest.Find(b, "orangu") + " $(PREFIX)/bin/ballast\n",
		"built": fmt.Sprintf(`#!/bin/sh
touch %s
ready=$ORANGU_HOME/data/models/ready
if [ "$1" = models ]; then mkdir -p "$ready" && head -c %dm /dev/urandom > "$ready/model"; fi
`, started, modelMegabytes),
	})
}

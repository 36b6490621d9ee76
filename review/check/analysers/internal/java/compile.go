package java

// This file runs Analyse.java. Each field that it reads or prints ends with a NUL.
//
// It reads the number of batches, and then three lists of paths for each batch, each list preceded by its length: the source
// roots, the files to analyse, and the ambiguous files. It prints the fields of each [report], and finally the word "done".

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

//go:embed Analyse.java
var program []byte

// oldestJDK is the first version that can run a program directly from its source file.
const oldestJDK = 11

// report is an error that Analyse.java has kept.
type report struct {
	tool.Diagnostic
	// dependsOnJDK is set if a later JDK could have what is missing.
	dependsOnJDK bool
	// className is a missing class as it is written, and jdkClass the JDK's class of that simple name, if there is one.
	className, jdkClass string
}

func compile(ctx context.Context, in *tool.Workspace, all *sources) ([]report, error) {
	major, _, _ := strings.Cut(in.ProgramVersion(), ".")
	if number, err := strconv.Atoi(major); err != nil || number < oldestJDK {
		return nil, tool.Unavailable("The installed JDK is too old. " + install)
	}
	programFile, requestFile := filepath.Join(in.Scratch, "Analyse.java"), filepath.Join(in.Scratch, "request")
	if err := errors.Join(os.WriteFile(programFile, program, 0o600), os.WriteFile(requestFile, request(in, all), 0o600)); err != nil {
		return nil, err
	}
	// The JVM runs too briefly to gain from its optimising compiler. javac needs a large stack, since it recurses once
	// for each call in a chain.
	args := []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xss16m", "-cp", in.Scratch}
	for _, internal := range []string{"api", "code", "tree", "util"} {
		args = append(args, "--add-exports=jdk.compiler/com.sun.tools.javac."+internal+"=ALL-UNNAMED")
	}
	printed, err := in.Run(ctx, tool.Command{
		Program: launcherBeside(in.Program()), Args: append(args, programFile, requestFile), Outside: true,
		Environment: []string{"LC_ALL=C.UTF-8"}, // the locale says how the names of files are encoded
	})
	if err != nil {
		return nil, err
	}
	text, isDone := strings.CutSuffix(string(printed.Stdout), "done")
	if printed.Status != 0 || !isDone {
		return nil, printed.Failure()
	}
	return readReports(in, text)
}

// launcherBeside returns the java command of the same JDK as javac. The java on the PATH may belong to another JDK.
func launcherBeside(javac string) string {
	// Follow the link only if it leads to javac: a version manager's shim links to a program with another name.
	if resolved, err := filepath.EvalSymlinks(javac); err == nil && filepath.Base(resolved) == "javac" {
		javac = resolved
	}
	return filepath.Join(filepath.Dir(javac), "java")
}

// request encodes the input of Analyse.java. It has a batch for each source root with targets, since two roots may
// declare the same class.
func request(in *tool.Workspace, all *sources) []byte {
	byRoot := map[string][]string{}
	for _, file := range in.Targets {
		root := all.byPath[file].root
		byRoot[root] = append(byRoot[root], file)
	}
	text := fmt.Appendf(nil, "%d\x00", len(byRoot))
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		for _, paths := range [][]string{all.searchPath(root), byRoot[root], all.ambiguous(root)} {
			text = fmt.Appendf(text, "%d\x00", len(paths))
			for _, next := range paths {
				text = fmt.Appendf(text, "%s\x00", filepath.Join(in.Dir, next))
			}
		}
	}
	return text
}

func readReports(in *tool.Workspace, text string) (reports []report, _ error) {
	const fieldCount = 7
	all := strings.Split(text, "\x00")
	for fields := range slices.Chunk(all[:len(all)-1], fieldCount) {
		if len(fields) < fieldCount {
			return nil, fmt.Errorf("its output ends with %q", fields)
		}
		line, err := strconv.Atoi(fields[1])
		if err != nil {
			return nil, fmt.Errorf("its output has no line number: %w", err)
		}
		reports = append(reports, report{
			Diagnostic:   tool.Diagnostic{Path: in.Relative(fields[0]), Line: line, Code: fields[2], Message: tidy(fields[6])},
			dependsOnJDK: fields[3] == "true", className: fields[4], jdkClass: fields[5],
		})
	}
	return reports, nil
}

var (
	lineBreak = regexp.MustCompile(`;?\s*\n\s*`)
	// captureNumber tells captured wildcards apart, and differs from run to run.
	captureNumber = regexp.MustCompile(`#\d+`)
)

// tidy puts a message of javac on one line.
func tidy(message string) string {
	return captureNumber.ReplaceAllString(lineBreak.ReplaceAllString(strings.TrimSpace(message), "; "), "")
}

package reproduce

// This file validates a proposal, and turns its replacements into edits of complete lines.

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/execute"
)

// These limits are within what a report stores for one finding.
const (
	maxTestBytes = 12 << 10
	maxFixBytes  = 32 << 10
)

// invalid is the error for a proposal that cannot be run. Its text is shown to the model.
type invalid string

func (i invalid) Error() string { return string(i) }

// runnerSettings matches the files through which a fix could change how a test is run or judged.
var runnerSettings = regexp.MustCompile(`(?i)^(?:conftest\.py|(?:site|user)customize\.py|pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml|` +
	`package\.json|(?:jest|vitest|vite|babel)\.(?:config|setup|workspace)\..*|setupTests\..*|go\.(?:mod|work)|cargo\.toml|build\.rs|pom\.xml|` +
	`phpunit\.xml(?:\.dist)?|orangu\.conf)$`)

// checkPath rejects a path that a test or a fix may not write. That includes hidden files and folders, since they
// contain hooks and pipelines that a person's machine would execute.
func checkPath(file string, files map[string]change.Side) error {
	if !fs.ValidPath(file) || file == "." || strings.Contains("/"+file, "/.") || strings.ContainsAny(file, "\\\x00\r\n") {
		return invalid(fmt.Sprintf("%q is not a plain path from the top of the project.", file))
	}
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if files[folder].Exists() {
			return invalid(fmt.Sprintf("%s is not a folder.", folder))
		}
	}
	for other := range files {
		if strings.HasPrefix(other, file+"/") {
			return invalid(fmt.Sprintf("%s is a folder.", file))
		}
	}
	if runnerSettings.MatchString(path.Base(file)) {
		return invalid(fmt.Sprintf("%s holds the runner's settings, which must stay as they are.", file))
	}
	return nil
}

func (p proposal) checkTest(files map[string]change.Side) error {
	switch {
	case files[p.TestPath].Exists():
		return invalid(fmt.Sprintf("%s exists already. The test needs a new file.", p.TestPath))
	case len(p.TestSource) > maxTestBytes:
		return invalid("The test is too long.")
	}
	return checkPath(p.TestPath, files)
}

// fix is a proposal's edits, with the head's text of each file that they touch. A new file's text is empty.
type fix struct {
	edits  []review.Edit
	before map[string]string
}

func (t *trial) fixOf(ctx context.Context, p proposal, files map[string]change.Side) (fix, error) {
	made, after := fix{before: map[string]string{}}, map[string]string{}
	for _, next := range p.Edits {
		if _, isRead := after[next.Path]; !isRead {
			text, err := t.editable(ctx, next.Path, p.TestPath, files)
			if err != nil {
				return fix{}, err
			}
			made.before[next.Path], after[next.Path] = text, plain(text)
		}
		old, text := plain(next.Old), after[next.Path]
		if count := strings.Count(text, old); count != 1 {
			return fix{}, invalid(fmt.Sprintf("An edit's \"old\" must stand in %s exactly once, and it stands there %d times.", next.Path, count))
		}
		after[next.Path] = strings.Replace(text, old, plain(next.New), 1)
	}
	size := 0
	for _, file := range slices.Sorted(maps.Keys(after)) {
		for _, edit := range editsBetween(file, plain(made.before[file]), after[file]) {
			made.edits = append(made.edits, edit)
			size += len(edit.Old) + len(edit.New)
		}
	}
	switch {
	case len(made.edits) == 0:
		return fix{}, invalid("There is no fix.")
	case size > maxFixBytes:
		return fix{}, invalid("The fix is too long.")
	}
	return made, nil
}

// editable returns the text of a file that a fix may edit, or "" for a file that it may create.
func (t *trial) editable(ctx context.Context, file, testPath string, files map[string]change.Side) (string, error) {
	if file == testPath {
		return "", invalid("The fix must not edit the test.")
	}
	if err := checkPath(file, files); err != nil || !files[file].Exists() {
		return "", err
	}
	text, err := read(ctx, t.Whole.Head, files[file])
	isFile := files[file].Kind == change.Regular || files[file].Kind == change.Executable
	if err == nil && (!isFile || len(text) > change.MaxFileBytes || !utf8.ValidString(text) || text == "") {
		return "", invalid(fmt.Sprintf("%s is not a text file that can be edited.", file))
	}
	return text, err
}

// plain returns a text as a model sees it.
func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}

// editsBetween returns one edit for each run of changed lines. An insertion includes a neighbouring line, so that it
// can be located when it is applied later. Only an edit that creates a file has no old lines.
func editsBetween(file, before, after string) (edits []review.Edit) {
	old, fresh := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	side := change.Side{Path: file, Kind: change.Regular}
	diff, _, _ := change.Compare(change.Entry{Old: side, New: side}, change.Content{Data: []byte(before)}, change.Content{Data: []byte(after)})
	if diff == nil || before == after {
		return nil
	}
	// Each run of changed rows replaces old[oldFrom:oldTo] with fresh[freshFrom:freshTo].
	var oldFrom, oldTo, freshFrom, freshTo int
	for _, row := range append(diff.Rows, change.Row{Op: change.Keep}) {
		switch row.Op {
		case change.Remove:
			oldTo++
		case change.Add:
			freshTo++
		case change.Keep:
			above, below := 0, 0
			if oldFrom == oldTo && oldFrom > 0 {
				above = 1
			} else if oldFrom == oldTo && len(old) > 0 {
				below = 1
			}
			if oldFrom < oldTo || freshFrom < freshTo {
				edits = append(edits, review.Edit{
					Path: file, Line: oldFrom - above + 1,
					Old: strings.Join(old[oldFrom-above:oldTo+below], ""), New: strings.Join(fresh[freshFrom-above:freshTo+below], ""),
				})
			}
			oldTo, freshTo = oldTo+1, freshTo+1
			oldFrom, freshFrom = oldTo, freshTo
		}
	}
	return edits
}

// texts applies the given edits to the files' original texts, and returns the results by path.
func (f fix) texts(edits []review.Edit) (map[string]string, error) {
	texts := map[string]string{}
	for file, own := range review.ByFile(edits) {
		text, err := review.Patch(f.before[file], own)
		if err != nil {
			return nil, invalid("The edits overlap.")
		}
		texts[file] = text
	}
	return texts, nil
}

var (
	hasHashComments  = execute.ByExtension(".py", ".rb", ".sh", ".ex")
	hasSlashComments = execute.ByExtension(strings.Fields(".go .js .jsx .mjs .cjs .ts .tsx .mts .cts .rs .java .kt .scala .c .h .cc .cpp .cs .php .swift")...)
)

// asComments turns each line of code into a comment. It returns "" for a file whose language is not known.
func asComments(file, code string) string {
	mark := "// "
	if hasHashComments(file) {
		mark = "# "
	} else if !hasSlashComments(file) {
		return ""
	}
	var comments strings.Builder
	for line := range strings.Lines(code) {
		comments.WriteString(mark + strings.TrimSuffix(line, "\n") + "\n")
	}
	return comments.String()
}

// asDeadCode returns the files unfixed, but with the fix's new lines inserted as comments.
func (f fix) asDeadCode() (map[string]string, error) {
	var edits []review.Edit
	for _, edit := range f.edits {
		if edit.Old != "" {
			edit.New = asComments(edit.Path, edit.New) + edit.Old
			edits = append(edits, edit)
		}
	}
	return f.texts(edits)
}

// withFaultAsComments returns the fixed files, with the faulty lines kept as comments.
func (f fix) withFaultAsComments() (map[string]string, error) {
	edits := slices.Clone(f.edits)
	for i, edit := range edits {
		edits[i].New = asComments(edit.Path, edit.Old) + edit.New
	}
	return f.texts(edits)
}

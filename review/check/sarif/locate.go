package sarif

// A log's paths may be relative to anything: the root of this machine or another, or whichever folder the linter was
// started in. This file matches them to the project's files by their suffixes.

import (
	"cmp"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxWitnesses bounds the witnesses: the paths in a run against which each mapping is tested.
const maxWitnesses = 200

// Fit says how well one of the project's files fits a result's path.
type Fit int

const (
	// Chosen is the file that the result is taken to be about.
	Chosen Fit = iota
	// PassedOver matches as well as the chosen file, which won because it is the more usual reading of the path.
	PassedOver
	// Tied is one of several files with nothing to choose between them.
	Tied
	// Guessed matches only if the log's path is somewhat wrong: it has unexplained leading folders, differs in letter
	// case, or is not relative to the working directory that the log names.
	Guessed
)

// Checkout is the project in which results are placed.
type Checkout struct {
	// Root is the absolute path of the top folder, and Dir the folder below it in which the review was started.
	Root, Dir string
	// Paths lists all the project's files, changed or not, from Root.
	Paths []string
}

// Placed is a result, with the project's files that it may be about.
type Placed struct {
	Result
	// Log is the name of the log's file.
	Log string
	// Files is empty if the result matches none of the project's files. Results share this map, so it must not be altered.
	Files map[string]Fit
	// IsForeign is set if the result's path is in a dependency or in build output.
	IsForeign bool
}

// Place finds the files of each result, in the order of the logs. It knows nothing of a change.
func Place(checkout Checkout, logs ...*Log) []Placed {
	files := newFileSet(checkout)
	var all []Placed
	for _, log := range logs {
		for _, run := range log.runs {
			locator := files.locator(log, run)
			for _, found := range run.results {
				fits := locator.locate(found)
				all = append(all, Placed{
					Result: found, Log: log.name(), Files: fits, IsForeign: len(fits) == 0 && files.isForeign(found.Logged),
				})
			}
		}
	}
	return all
}

// fileSet is the project's files.
type fileSet struct {
	checkout Checkout
	has      map[string]bool
	// byTail maps each path suffix of complete names, such as "pay/refund.go", to the files that end in it.
	byTail map[string][]string
	// byLowerCase lists the files by their paths in lower case.
	byLowerCase map[string][]string
	topFolders  map[string]bool
}

func newFileSet(checkout Checkout) *fileSet {
	files := &fileSet{
		checkout: checkout, has: map[string]bool{}, byTail: map[string][]string{}, byLowerCase: map[string][]string{},
		topFolders: map[string]bool{},
	}
	for _, file := range checkout.Paths {
		files.has[file] = true
		lower := strings.ToLower(file)
		files.byLowerCase[lower] = append(files.byLowerCase[lower], file)
		if top, _, isInFolder := strings.Cut(file, "/"); isInFolder {
			files.topFolders[top] = true
		}
		for tail := range tails(file) {
			files.byTail[tail] = append(files.byTail[tail], file)
		}
	}
	return files
}

// tails yields "a/b/c", "b/c" and "c".
func tails(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for more := true; more && yield(file); {
			_, file, more = strings.Cut(file, "/")
		}
	}
}

// inside makes an absolute path relative to the checkout's root, and reports whether it lies below that root.
func (f *fileSet) inside(absolute string) (string, bool) {
	return strings.CutPrefix(absolute, strings.TrimSuffix(filepath.ToSlash(f.checkout.Root), "/")+"/")
}

// A mapping turns a logged path into a project path by replacing the prefix from with the prefix to. Its support is the
// number of witnesses that it turns into files of the project.
type mapping struct{ from, to string }

// locator places the paths of one run.
type locator struct {
	files *fileSet
	// starts are the folders that a relative path most likely starts at, the likeliest first.
	starts    []string
	witnesses []string
	support   map[mapping]int
	located   map[loggedPath]map[string]Fit
}

func (f *fileSet) locator(log *Log, run toolRun) *locator {
	starts := []string{f.checkout.Dir, "."}
	if beside, ok := f.inside(filepath.ToSlash(log.path)); ok {
		starts = slices.Insert(starts, 0, path.Dir(beside))
	}
	witnesses := slices.Compact(slices.Sorted(slices.Values(run.paths)))
	return &locator{
		files: f, starts: starts, witnesses: witnesses[:min(len(witnesses), maxWitnesses)],
		support: map[mapping]int{}, located: map[loggedPath]map[string]Fit{},
	}
}

// loggedPath is all that decides where a result is placed.
type loggedPath struct{ full, bare string }

// locate returns the files that a result's path may mean.
func (l *locator) locate(found Result) map[string]Fit {
	logged := loggedPath{full: found.Logged, bare: found.bare}
	fits, known := l.located[logged]
	if known {
		return fits
	}
	fits = l.choose(logged.full, l.bestSupported(logged.full))
	if len(fits) == 0 {
		for _, file := range l.guesses(logged) {
			fits[file] = Guessed
		}
	}
	l.located[logged] = fits
	return fits
}

// guesses returns the files that a path could mean when it matches none exactly.
func (l *locator) guesses(logged loggedPath) []string {
	if l.files.isForeign(logged.full) {
		return nil
	}
	if l.files.has[logged.bare] {
		return []string{logged.bare}
	}
	relative, isInside := l.files.inside(logged.full)
	if files := l.files.byLowerCase[strings.ToLower(relative)]; len(files) > 0 || isInside {
		return files
	}
	// The path starts in one of the project's top folders, so it is a file that git does not track.
	if top, _, _ := strings.Cut(logged.full, "/"); l.files.topFolders[top] {
		return nil
	}
	for tail := range tails(logged.full) {
		files := l.files.byLowerCase[strings.ToLower(tail)]
		if len(files) > 0 && !l.liesBelowKnownRoot(mapping{from: strings.TrimSuffix(logged.full, tail)}) {
			return files
		}
	}
	return nil
}

// liesBelowKnownRoot reports whether the run's other paths show the project's root to be above the folder that a
// mapping takes for it. If /app/main.py is our main.py, then /app/generated/index.js is not our index.js.
func (l *locator) liesBelowKnownRoot(by mapping) bool {
	own := max(l.supportFor(by), 1)
	for below := range tails(strings.TrimSuffix(by.from, "/")) {
		above := strings.TrimSuffix(by.from, below+"/")
		// Paths such as "main.py" say nothing about the root of a path that is absolute or starts with "../".
		if above == "" && (path.IsAbs(by.from) || strings.HasPrefix(by.from, "../")) {
			continue
		}
		if above != by.from && l.supportFor(mapping{from: above}) >= own {
			return true
		}
	}
	return false
}

// mayMap reports whether the prefix that a mapping drops could be the project's root on the linter's machine.
func (l *locator) mayMap(by mapping) bool {
	isOwnName := path.Base(by.from) == filepath.Base(l.files.checkout.Root)
	return isOwnName || !isForeignFolder(by.from) && !l.liesBelowKnownRoot(by)
}

// bestSupported keeps the candidates whose mapping also explains the most of the run's other paths.
func (l *locator) bestSupported(logged string) []string {
	var best []string
	most := 0
	for file, by := range l.candidates(logged) {
		if !l.mayMap(by) {
			continue
		}
		support := l.supportFor(by)
		if support > most {
			best, most = nil, support
		}
		if support == most {
			best = append(best, file)
		}
	}
	return best
}

func (l *locator) candidates(logged string) map[string]mapping {
	// An absolute path inside this checkout is unambiguous. If git does not track it, it matches nothing, even if it is
	// a build's copy of a tracked file.
	if file, ok := l.files.inside(logged); ok && path.IsAbs(logged) {
		if !l.files.has[file] {
			return nil
		}
		return map[string]mapping{file: {}}
	}
	found := map[string]mapping{}
	longest := true
	for tail := range tails(logged) {
		from := strings.TrimSuffix(logged, tail)
		// A relative path with leading folders that the project lacks is not matched by suffix: gen/a.go is not src/a.go.
		mayBeInSubfolder := longest && (path.IsAbs(logged) || strings.Trim(from, "./") == "")
		if mayBeInSubfolder {
			for _, file := range l.files.byTail[tail] {
				found[file] = mapping{from: from, to: strings.TrimSuffix(file, tail)}
			}
		}
		// But a path may start above the checkout, in which case its leading folders are the checkout's own location.
		mayStartAbove := path.IsAbs(logged) || path.Base(from) == filepath.Base(l.files.checkout.Root)
		if mayStartAbove && l.files.has[tail] {
			found[tail] = mapping{from: from}
		}
		longest = longest && len(l.files.byTail[tail]) == 0
	}
	return found
}

func (l *locator) supportFor(by mapping) int {
	count, known := l.support[by]
	if known {
		return count
	}
	for _, witness := range l.witnesses {
		if rest, ok := strings.CutPrefix(witness, by.from); ok && l.files.has[by.to+rest] {
			count++
		}
	}
	l.support[by] = count
	return count
}

func (l *locator) choose(logged string, files []string) map[string]Fit {
	pick, others := l.usualReading(logged, files), PassedOver
	if len(files) == 1 {
		pick = files[0]
	}
	if pick == "" {
		others = Tied
	}
	fits := map[string]Fit{}
	for _, file := range files {
		fits[file] = others
	}
	if pick != "" {
		fits[pick] = Chosen
	}
	return fits
}

// usualReading picks among files by the most common convention: an absolute path is in a checkout of the entire
// project, and a relative path is from the likeliest starting folder. It returns "" if that matches none of the files.
func (l *locator) usualReading(logged string, files []string) string {
	readings := slices.Collect(tails(logged))
	if !path.IsAbs(logged) {
		readings = nil
		for _, start := range l.starts {
			readings = append(readings, path.Join(start, logged))
		}
	}
	return cmp.Or(slices.DeleteFunc(readings, func(file string) bool { return !slices.Contains(files, file) })...)
}

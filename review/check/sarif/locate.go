package sarif

// A log's paths may start anywhere: at the root of this machine or another, or at whichever folder the linter
// was started in. This file matches them to the project's files by their ends.

import (
	"cmp"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxWitnesses bounds how many of a run's paths each mapping is tried on.
const maxWitnesses = 200

// Fit says how well one of the project's files fits a result's path.
type Fit int

const (
	// Chosen is the file that the result is taken to be about.
	Chosen Fit = iota
	// PassedOver fits as well as the chosen one, which is the more usual reading.
	PassedOver
	// Tied is one of several files with nothing to choose between them.
	Tied
	// Guessed fits only if the log's path is not quite right: it starts with folders that nothing explains,
	// has other capitals, or is not from the working directory that the log names.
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
	// Files is empty if the result is about none of them. Results share it, so it must not be altered.
	Files map[string]Fit
	// IsForeign is set if its path is that of a dependency, or of what a build writes.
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
	// byTail lists the files that end in some whole names, such as "pay/refund.go".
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

// inside gives an absolute path from the checkout's root, if it lies below that.
func (f *fileSet) inside(absolute string) (string, bool) {
	return strings.CutPrefix(absolute, strings.TrimSuffix(filepath.ToSlash(f.checkout.Root), "/")+"/")
}

// mapping turns a log's path into the project's, by putting one start in the place of another.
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

// locate gives the files that a result's path may mean.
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

// guesses gives the files that a path could mean, which fits none as it stands.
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
	// A path into one of our own folders is that of a file which git does not track.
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

// liesBelowKnownRoot reports whether the run's other paths put the project's top above where a mapping would have it.
// If /app/main.py is our main.py, then /app/generated/index.js is not our index.js.
func (l *locator) liesBelowKnownRoot(by mapping) bool {
	own := max(l.supportFor(by), 1)
	for below := range tails(strings.TrimSuffix(by.from, "/")) {
		above := strings.TrimSuffix(by.from, below+"/")
		// Plain relative paths say nothing about one that starts elsewhere.
		if above == "" && (path.IsAbs(by.from) || strings.HasPrefix(by.from, "../")) {
			continue
		}
		if above != by.from && l.supportFor(mapping{from: above}) >= own {
			return true
		}
	}
	return false
}

// mayMap reports whether the folders that a mapping drops could be where the linter had the project.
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
	// A path in this very checkout leaves no doubt, even if it is that of a build's copy of one of our files.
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
		// A relative path that goes down through folders which we lack is not one of our files in a subfolder.
		mayBeInSubfolder := longest && (path.IsAbs(logged) || strings.Trim(from, "./") == "")
		if mayBeInSubfolder {
			for _, file := range l.files.byTail[tail] {
				found[file] = mapping{from: from, to: strings.TrimSuffix(file, tail)}
			}
		}
		// It may start above the checkout, though, and then goes down through the checkout's own folders.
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

// usualReading takes an absolute path to be in a checkout of the whole project, and a relative one to be
// from the likeliest start. It gives "" if that is none of the files.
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

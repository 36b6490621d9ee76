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

// match says how well a file fits a result's path.
type match int

const (
	// chosen is the file that the result is taken to be about.
	chosen match = iota
	// passedOver fits as well as the chosen one, which is the more usual reading.
	passedOver
	// tied is one of several files with nothing to choose between them.
	tied
)

// fileSet is the project's files.
type fileSet struct {
	checkout Checkout
	has      map[string]bool
	// byTail lists the files that end in some whole names, such as "pay/refund.go".
	byTail map[string][]string
}

func newFileSet(checkout Checkout) *fileSet {
	files := &fileSet{checkout: checkout, has: map[string]bool{}, byTail: map[string][]string{}}
	for _, file := range checkout.Paths {
		files.has[file] = true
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
	located   map[string]map[string]match
}

func (f *fileSet) locator(log *Log, run toolRun) *locator {
	starts := []string{f.checkout.Dir, "."}
	if beside, ok := f.inside(filepath.ToSlash(log.path)); ok {
		starts = slices.Insert(starts, 0, path.Dir(beside))
	}
	witnesses := slices.Compact(slices.Sorted(slices.Values(run.paths)))
	return &locator{
		files: f, starts: starts, witnesses: witnesses[:min(len(witnesses), maxWitnesses)],
		support: map[mapping]int{}, located: map[string]map[string]match{},
	}
}

// locate gives the files that a log's path may mean.
func (l *locator) locate(logged string) map[string]match {
	matches, known := l.located[logged]
	if !known {
		matches = l.choose(logged, l.bestSupported(logged))
		l.located[logged] = matches
	}
	return matches
}

// bestSupported keeps the candidates whose mapping also explains the most of the run's other paths.
func (l *locator) bestSupported(logged string) []string {
	var best []string
	most := 0
	for file, by := range l.candidates(logged) {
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

func (l *locator) choose(logged string, files []string) map[string]match {
	pick, others := l.usualReading(logged, files), passedOver
	if len(files) == 1 {
		pick = files[0]
	}
	if pick == "" {
		others = tied
	}
	matches := map[string]match{}
	for _, file := range files {
		matches[file] = others
	}
	if pick != "" {
		matches[pick] = chosen
	}
	return matches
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

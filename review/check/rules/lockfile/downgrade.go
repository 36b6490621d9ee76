package lockfile

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

var downgrade = check.Rule{
	ID: "lock-file-downgrade", Category: change.Security, Severity: review.Minor,
	Message: "The lock file goes back to an older version, which may lack security fixes. Check that this is meant, " +
		"and not left over from a merge.",
}

const (
	maxDowngrades = 20
	longestName   = 100
)

var (
	// release matches the numbers at the start of a version.
	release = regexp.MustCompile(`^\d+(?:\.\d+)*`)
	// preRelease matches the suffix that follows those numbers in a pre-release, such as "-rc1".
	preRelease = regexp.MustCompile(`(?i)^[-.]?(?:a\d|b\d|alpha|beta|rc|pre|dev)`)
)

// downgrades returns a claim for each package whose added versions are all older than its removed versions. A package
// may be locked at several versions, and merely removing the newest is not a downgrade.
func downgrades(diff *change.Diff, earlier []lockFile) []check.Claim {
	if len(earlier) == 0 {
		return nil
	}
	before, after := pins{}, pinsOf(lockFile{name: nameOf(diff.Entry.Path()), lines: diff.Lines})
	for _, file := range earlier {
		for name, versions := range pinsOf(file) {
			before[name] = append(before[name], versions...)
		}
	}
	var claims []check.Claim
	for _, name := range slices.Sorted(maps.Keys(after)) {
		lost, gained := without(before[name], after[name]), without(after[name], before[name])
		if len(lost) == 0 || len(gained) == 0 || len(claims) == maxDowngrades {
			continue
		}
		from, to := slices.MinFunc(lost, compareVersions), slices.MaxFunc(gained, compareVersions)
		if compareVersions(to, from) < 0 {
			claim := downgrade.At(lineOfPin(diff, name, to), 0)
			claim.Key = name + " " + to
			claim.Message = fmt.Sprintf("%+q goes from %+q to %+q. %s",
				safe.Clip(name, longestName), safe.Clip(from, longestName), safe.Clip(to, longestName), claim.Message)
			claims = append(claims, claim)
		}
	}
	return claims
}

// without returns, in order, the versions that are not among the others.
func without(versions, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Sorted(slices.Values(versions)), func(version string) bool {
		_, isAmong := slices.BinarySearch(others, version)
		return isAmong
	})
}

// compareVersions follows semantic versioning where it can. Otherwise, as for Python's and Ruby's versions,
// it goes by the numbers, and puts a pre-release before its release.
func compareVersions(a, b string) int {
	if semver.IsValid("v"+a) && semver.IsValid("v"+b) && !isForPlatform(a) && !isForPlatform(b) {
		return semver.Compare("v"+a, "v"+b)
	}
	return cmp.Or(slices.Compare(numbersOf(a), numbersOf(b)), cmp.Compare(maturityOf(a), maturityOf(b)))
}

// isForPlatform reports whether a gem's version has a platform suffix, as in 1.16.0-x86_64-linux, which semver would
// misread as a pre-release.
func isForPlatform(version string) bool {
	return strings.Contains(version, "-linux") || strings.Contains(version, "-darwin") || strings.Contains(version, "-mingw") ||
		strings.HasSuffix(version, "-java")
}

// numbersOf returns the leading numbers of a version without trailing zeros, since 1.2 equals 1.2.0.
func numbersOf(version string) []int {
	var numbers []int
	for part := range strings.SplitSeq(release.FindString(version), ".") {
		number, _ := strconv.Atoi(part) // on overflow, Atoi returns the largest int
		numbers = append(numbers, number)
	}
	for len(numbers) > 0 && numbers[len(numbers)-1] == 0 {
		numbers = numbers[:len(numbers)-1]
	}
	return numbers
}

func maturityOf(version string) int {
	if preRelease.MatchString(release.ReplaceAllString(version, "")) {
		return 0
	}
	return 1
}

// lineOfPin returns the added line that contains the version and is closest below the package's name, or 0.
func lineOfPin(diff *change.Diff, name, version string) int {
	// The limit is generous because Pipfile.lock lists a package's hashes between its name and its version.
	const farthest = 200
	best, distance, named := 0, farthest, -farthest
	for _, row := range diff.Rows {
		if row.New > 0 && strings.Contains(row.Text, name) {
			named = row.New
		}
		if row.Op == change.Add && strings.Contains(row.Text, version) && row.New-named < distance {
			best, distance = row.New, row.New-named
		}
	}
	return best
}

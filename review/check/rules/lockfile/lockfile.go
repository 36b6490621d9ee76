// Package lockfile reports a lock file that downloads from a host which it did not name before.
//
// Nobody reads a lock file, so a package can be swapped there unnoticed. The checker parses the file as its package
// manager does (values.go), and extracts the hosts from each value that may be a download (hosts.go). It compares the
// hosts after the change with those before it, and with the ecosystem's default registries (registries.go). A new lock
// file is compared with the ones that it replaces (former.go). A package that goes back to an older version is a minor
// finding (downgrade.go).
package lockfile

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Checker makes one claim for each new host, and for each downgrade. It looks at the entire change, since one lock file
// may replace another.
var Checker = check.Checker{
	Name:      "lockfile",
	Version:   2,
	Change:    checkLockFiles,
	Judges:    judges,
	Rules:     []check.Rule{newHost, downgrade},
	AlsoReads: []change.Skip{change.SkipLockFile},
}

var newHost = check.Rule{
	ID: "lock-file-host", Category: change.Security, Severity: review.Major, CWE: 829,
	// Stored dismissals are matched by this message, so its words must not change.
	Message: "The lock file downloads from a host that it did not name before. " +
		"Make it again from the usual registry, or dismiss this if the host is meant.",
}

const (
	// maxHosts limits the work and the size of the report. One new host is already enough to fail the file.
	maxHosts    = 20
	longestHost = 253
)

func isEditedLockFile(entry change.Entry) bool {
	status := entry.Status()
	return change.IsLockFile(entry.Path()) && (status == change.Modified || status == change.Renamed)
}

func judges(entry change.Entry, _ []string) []check.Ability {
	if !isEditedLockFile(entry) {
		return nil
	}
	return []check.Ability{newHost.Ability("download hosts")}
}

// lockFile is one version of a lock file.
type lockFile struct {
	// name has no folder, and is in lower case.
	name  string
	lines []string
}

func nameOf(file string) string { return strings.ToLower(path.Base(file)) }

func checkLockFiles(ctx context.Context, reviewed *check.Change) (check.Result, error) {
	result, before := check.Finished(), newBase(ctx, reviewed)
	hasCompared := false
	for _, item := range reviewed.Items {
		if !change.IsLockFile(item.Path()) || !item.New.Exists() || item.Whole || item.Skip.ByChoice() {
			continue
		}
		if err := ctx.Err(); err != nil {
			return result, err
		}
		diff, _, _ := reviewed.Diffs.Of(item.Entry) // the driver reports a file that cannot be read
		if diff == nil {
			continue
		}
		earlier, err := before.formerOf(diff)
		if err != nil {
			return result, err
		}
		hasCompared = hasCompared || len(earlier.locks) > 0
		for _, claim := range append(newHosts(diff, earlier), downgrades(diff, earlier.locks)...) {
			claim.Path = item.Path()
			result.Claims = append(result.Claims, claim)
		}
	}
	// With nothing to compare, nothing could have failed, and a report must not show a pass.
	if !hasCompared && len(result.Claims) == 0 {
		return check.NotApplicable(), nil
	}
	return result, nil
}

func newHosts(diff *change.Diff, earlier former) []check.Claim {
	name := nameOf(diff.Entry.Path())
	hosts := downloadHosts(name, diff.Lines)
	for _, host := range registriesOf(name) {
		delete(hosts, host)
	}
	if len(hosts) == 0 {
		return nil
	}
	for _, file := range slices.Concat(earlier.locks, earlier.settings) {
		for host := range downloadHosts(file.name, file.lines) {
			delete(hosts, host)
		}
	}

	var claims []check.Claim
	sorted := slices.Sorted(maps.Keys(hosts))
	for _, host := range sorted[:min(len(sorted), maxHosts)] {
		claim := newHost.At(lineOf(hosts[host], diff), 0)
		claim.Key = host
		claim.Message = fmt.Sprintf("New host %+q. %s", safe.Clip(host, longestHost), claim.Message)
		// A folder's first lock file has nothing to be compared with.
		if len(earlier.locks) == 0 {
			claim.Severity = review.Minor
		}
		claims = append(claims, claim)
	}
	return claims
}

// downloadHosts returns each host with the values that name it.
func downloadHosts(name string, lines []string) map[string][]string {
	hosts := map[string][]string{}
	for _, value := range downloadValues(name, strings.Join(lines, "\n")) {
		for _, host := range hostsIn(value) {
			hosts[host] = append(hosts[host], value)
		}
	}
	return hosts
}

// lineOf returns the first added line that contains one of the values. If none is found, as when a value is written
// with unusual escapes, it returns the first changed line.
func lineOf(values []string, diff *change.Diff) int {
	const maxValues = 10
	slices.Sort(values)
	values = values[:min(len(values), maxValues)]
	namesHost := func(written string) bool {
		return slices.ContainsFunc(values, func(value string) bool {
			return strings.Contains(written, strings.TrimPrefix(value, "github:"))
		})
	}
	for _, line := range diff.Added() {
		if slices.ContainsFunc(lineValues(diff.Lines[line-1]), namesHost) {
			return line
		}
	}
	touched := diff.Touched()
	if len(touched) == 0 {
		return 0
	}
	return touched[0]
}

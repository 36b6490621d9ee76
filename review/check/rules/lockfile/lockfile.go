// Package lockfile objects when a lock file downloads from a host that it did not name before.
//
// Nobody reads a lock file, so it is where a package can be swapped for another unseen. The file is read as its
// own tool reads it (values.go), each value that may be a download gives its hosts (hosts.go), and the hosts
// after the change are compared with those before it and with the ecosystem's own (registries.go).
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

// Checker makes one claim for each new host.
var Checker = check.Checker{
	Name:      "lockfile",
	Version:   1,
	File:      findNewHosts,
	Judges:    judges,
	Rules:     []check.Rule{newHost},
	AlsoReads: []change.Skip{change.SkipLockFile},
}

var newHost = check.Rule{
	ID: "lock-file-host", Category: change.Security, Severity: review.Major, CWE: 829,
	Message: "The lock file downloads from a host that it did not name before. " +
		"Make it again from the usual registry, or dismiss this if the host is meant.",
}

const (
	// mostHosts bounds the work and the report. The file has failed long before.
	mostHosts   = 20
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

func findNewHosts(_ context.Context, file *check.File) (check.Result, error) {
	diff := file.Diff
	if !isEditedLockFile(diff.Entry) {
		return check.Finished(), nil
	}
	name := strings.ToLower(path.Base(diff.Entry.Path()))

	hosts := downloadHosts(name, diff.Lines)
	for _, host := range registriesOf(name) {
		delete(hosts, host)
	}
	if len(hosts) == 0 {
		return check.Finished(), nil
	}
	for host := range downloadHosts(name, diff.Before()) {
		delete(hosts, host)
	}

	var claims []check.Claim
	sorted := slices.Sorted(maps.Keys(hosts))
	for _, host := range sorted[:min(len(sorted), mostHosts)] {
		claim := newHost.At(lineOf(hosts[host], diff), 0)
		claim.Key = host
		claim.Message = fmt.Sprintf("New host %+q. %s", safe.Clip(host, longestHost), claim.Message)
		claims = append(claims, claim)
	}
	return check.Finished(claims...), nil
}

// downloadHosts gives each host with the values that name it.
func downloadHosts(name string, lines []string) map[string][]string {
	hosts := map[string][]string{}
	for _, value := range downloadValues(name, strings.Join(lines, "\n")) {
		for _, host := range hostsIn(value) {
			hosts[host] = append(hosts[host], value)
		}
	}
	return hosts
}

// lineOf finds the added line that holds one of the values. If their spelling hides them,
// the first changed line stands in.
func lineOf(values []string, diff *change.Diff) int {
	const mostValues = 10
	slices.Sort(values)
	values = values[:min(len(values), mostValues)]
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

package lockfile

import (
	"net/url"
	"regexp"
	"strings"
)

// cratesIndex is Cargo's name for crates.io. It is skipped, because otherwise github.com would count as a known host in
// every Cargo.lock.
const cratesIndex = "registry+https://github.com/rust-lang/crates.io-index"

var (
	// Node reads "https:host" and "https:\\host" as it does "https://host", so net/url would miss them.
	address = regexp.MustCompile(`(?i)(?:\b(?:https?|ftp):[/\\]*|\b(?:git|ssh|rsync|svn|hg|oci|s3|gs)://|^//)([^/?#]+)`)
	// scpAddress is git's user@host:path.
	scpAddress = regexp.MustCompile(`(?i)\w@([\w.-]+\.[a-z][\w-]*|\d+(?:\.\d+){3})\.?:[\w/~.]`)
	shorthand  = regexp.MustCompile(`(?i)(?:^|[@\s])(github|gitlab|bitbucket|gist|sourcehut):[\w~]`)

	// Node strips tabs and line breaks from anywhere in a URL.
	breaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")
	// Yarn nests one percent-encoded URL inside another.
	nested = strings.NewReplacer("%3A", ":", "%3a", ":", "%2F", "/", "%2f", "/")
)

// sameHosts maps a forge's alternative host names to its main one.
var sameHosts = map[string]string{
	"codeload.github.com": "github.com",
	"api.github.com":      "github.com",
	"www.github.com":      "github.com",
}

var shorthandHosts = map[string]string{
	"github":    "github.com",
	"gitlab":    "gitlab.com",
	"bitbucket": "bitbucket.org",
	"gist":      "gist.github.com",
	"sourcehut": "git.sr.ht",
}

// hostsIn returns the hosts of every address in a value.
func hostsIn(value string) []string {
	if value == cratesIndex || !strings.Contains(value, ":") && !strings.Contains(value, "//") &&
		!strings.Contains(value, "%") {
		return nil
	}
	value = breaks.Replace(value)
	hosts := plainHostsIn(value)
	decoded := nested.Replace(value)
	if decoded != value {
		hosts = append(hosts, plainHostsIn(decoded)...)
	}
	return hosts
}

func plainHostsIn(value string) []string {
	var hosts []string
	add := func(authority string) {
		host := hostOf(authority)
		if host != "" {
			hosts = append(hosts, host)
		}
	}
	for _, match := range address.FindAllStringSubmatch(value, -1) {
		// Tools disagree on whether a backslash ends the host, so both readings count.
		beforeBackslash, _, hasBackslash := strings.Cut(match[1], `\`)
		add(beforeBackslash)
		if hasBackslash {
			add(match[1])
		}
	}
	for _, match := range scpAddress.FindAllStringSubmatch(value, -1) {
		add(match[1])
	}
	for _, match := range shorthand.FindAllStringSubmatch(value, -1) {
		add(shorthandHosts[strings.ToLower(match[1])])
	}
	return hosts
}

// hostOf returns the normalized host of a URL's authority, without the user, password or port.
func hostOf(authority string) string {
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	host, _, _ = strings.Cut(host, " ")
	if strings.HasPrefix(host, "[") {
		host = host[:strings.IndexByte(host, ']')+1]
	} else {
		host, _, _ = strings.Cut(host, ":")
	}
	unescaped, err := url.PathUnescape(host)
	if err == nil {
		host = unescaped
	}
	host = strings.ToLower(strings.TrimRight(host, `.,;)'"`))
	if same, ok := sameHosts[host]; ok {
		return same
	}
	return host
}

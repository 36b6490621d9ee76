package ci

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
)

// Build says where a build of orangu came from. Either field may be empty.
type Build struct {
	// Repository is an address that git takes.
	Repository string
	Commit     string
}

// source is the copy of orangu's repository that a pipeline fetches. With the zero value, it fetches none.
type source struct {
	// Server is like "https://git.example.com", or empty for the one that has the project under review.
	Server string
	// Path is like "owner/name", and Ref a tag, a branch or a commit.
	Path, Ref string
}

// URL is the source's address, if it names its server.
func (s source) URL() string { return s.Server + "/" + s.Path }

var (
	releaseName = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)
	// These mean the same to YAML, to a shell, to git and to the forges' expressions.
	plainPath = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)+$`)
	plainRef  = regexp.MustCompile(`^\w[\w./-]*$`)
	plainHost = regexp.MustCompile(`^[\w.:\[\]-]+$`)

	// In a.b/c/d, the first part may be a host or a group on GitLab, and a wrong guess would run a stranger's code.
	// In a:80/c/d, git would take the port for a folder.
	lacksScheme = regexp.MustCompile(`^(\w[\w-]*\.[\w.-]+/[^/@]+/|[\w.-]+:\d+/)`)
	shortCommit = regexp.MustCompile(`^[0-9a-f]{7,39}$`)
)

// unpinned is the ref of a source whose version nobody knows.
const unpinned = "main"

// chooseSource gives the source that the user has named, or else that of this build, at this build's version.
func chooseSource(named string, build Build, version string) (source, error) {
	// A release is named by its tag, so that a job downloads it and need not compile it.
	ref := build.Commit
	if releaseName.MatchString(version) {
		ref = version
	}
	if named != "" {
		chosen, err := parseSource(named)
		chosen.Ref = cmp.Or(chosen.Ref, ref, unpinned)
		return chosen, err
	}
	// An address that cannot be used is no fault of the user's. The pipeline then runs an installed orangu.
	stamped, _ := parseSource(build.Repository)
	if stamped.Server == "" || ref == "" {
		return source{}, nil
	}
	stamped.Ref = ref
	return stamped, nil
}

// parseSource reads OWNER/NAME or a repository's address, with an optional @REF.
func parseSource(text string) (source, error) {
	invalid := errors.New("the source must be OWNER/NAME, or an address such as https://git.example.com/tools/orangu, " +
		"and may end in @TAG or @COMMIT")
	var parsed source
	path := strings.TrimSpace(text)
	if lacksScheme.MatchString(path) {
		return source{}, errors.New("give the source's full address, starting with https://")
	}
	if !plainPath.MatchString(withoutRef(path)) {
		endpoint, err := transport.NewEndpoint(path)
		if err != nil || !plainHost.MatchString(endpoint.Host) {
			return source{}, invalid
		}
		if endpoint.Password != "" || endpoint.User != "" && endpoint.Protocol != "ssh" {
			return source{}, errors.New("that source holds credentials, and the pipeline's definition is committed; give its plain address")
		}
		parsed.Server, path = webServer(endpoint), endpoint.Path
	}
	path, ref, hasRef := strings.Cut(path, "@")
	parsed.Path, parsed.Ref = strings.TrimSuffix(strings.Trim(path, "/"), ".git"), ref
	if !plainPath.MatchString(parsed.Path) || hasRef && !plainRef.MatchString(ref) {
		return source{}, invalid
	}
	if shortCommit.MatchString(ref) {
		return source{}, fmt.Errorf("%s looks like an abbreviated commit, which a runner cannot fetch; give all of its digits", ref)
	}
	return parsed, nil
}

func withoutRef(path string) string {
	path, _, _ = strings.Cut(path, "@")
	return path
}

// webServer gives the address of the web pages of a remote's server. The port of an SSH remote is not theirs.
func webServer(remote *transport.Endpoint) string {
	host := strings.ToLower(remote.Host)
	switch {
	case remote.Protocol != "http" && remote.Protocol != "https":
		return "https://" + host
	case remote.Port == 0:
		return remote.Protocol + "://" + host
	default:
		return fmt.Sprintf("%s://%s:%d", remote.Protocol, host, remote.Port)
	}
}

package sarif

import (
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
)

// maxBases bounds a chain of uriBaseIds, which may form a cycle.
const maxBases = 16

// rooted matches the prefix before an absolute path: a URI scheme with its host, or a Windows drive.
var rooted = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:(//[^/]*)?/`)

// sharedFolderOf returns the working directory of a run's invocations, or "" unless they all have the same.
func sharedFolderOf(run *sarif.Run) string {
	shared := ""
	for i, invocation := range run.Invocations {
		folder := pathOf(run, value(invocation).WorkingDirectory)
		if i > 0 && folder != shared {
			return ""
		}
		shared = folder
	}
	return shared
}

// folderOf returns the working directory of the invocation that has found a result, or "".
func (t tool) folderOf(reported *sarif.Result) string {
	if t.sharedFolder != "" || reported.Provenance == nil {
		return t.sharedFolder
	}
	return pathOf(t.run, element(t.run.Invocations, reported.Provenance.InvocationIndex).WorkingDirectory)
}

// pathsOf returns a location's path. A relative path is joined to folder, and bare is then the path before joining.
func (t tool) pathsOf(location *sarif.ArtifactLocation, folder string) (file, bare string) {
	file = pathOf(t.run, location)
	if t.dialect.baseMayBeFile && path.Base(path.Dir(file)) == pathIn(value(value(location).URI)) && path.IsAbs(file) {
		return path.Dir(file), ""
	}
	if file == "" || path.IsAbs(file) || folder == "" {
		return file, ""
	}
	return path.Join(folder, file), file
}

// pathOf returns a location as a clean path with slashes, or "". It stays relative if the log defines no base for it.
func pathOf(run *sarif.Run, optional *sarif.ArtifactLocation) string {
	if optional == nil {
		return ""
	}
	location := *optional
	if location.URI == nil {
		location = value(element(run.Artifacts, location.Index).Location)
	}
	file := pathIn(value(location.URI))
	if file == "" {
		return ""
	}
	for range maxBases {
		base, defined := run.OriginalUriBaseIds[value(location.URIBaseID)]
		if !defined || path.IsAbs(file) {
			break
		}
		file, location = path.Join(pathIn(value(base.URI)), file), base
	}
	return path.Clean(file)
}

// pathIn is more lenient than url.Parse, as many linters write a plain path where a URI belongs.
func pathIn(uri string) string {
	file := rooted.ReplaceAllString(strings.ReplaceAll(uri, `\`, "/"), "/")
	decoded, err := url.PathUnescape(file)
	if err != nil {
		return file
	}
	return strings.ReplaceAll(decoded, `\`, "/")
}

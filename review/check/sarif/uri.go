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

// rooted matches what stands before an absolute path: a scheme with its host, or a Windows drive.
var rooted = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:(//[^/]*)?/`)

// pathOf gives a location as a clean path with slashes, or "". It stays relative if the log defines no base for it.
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

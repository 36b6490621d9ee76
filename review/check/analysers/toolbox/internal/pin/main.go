// Command pin writes pins.go from the versions in tools.go. `go generate` runs it in package toolbox.
//
// It downloads each tool for each platform, through the same mirrors as a review, and records what it got.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"go/format"
	"log"
	"os"
	"path"
	"path/filepath"
	"text/template"

	"github.com/orangu/orangu/internal/download"
	"github.com/orangu/orangu/review/check/analysers/toolbox"
	"github.com/orangu/orangu/review/check/analysers/toolbox/internal/archive"
	"github.com/orangu/orangu/review/check/analysers/toolbox/internal/registry"
)

const maxArchiveBytes = 256 << 20

//go:embed pins.tmpl
var layout string

func main() {
	log.SetFlags(0)
	source, err := generate(context.Background(), tools)
	if err == nil {
		err = os.WriteFile("pins.go", source, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// pinned is a tool as the template takes it.
type pinned struct {
	tool
	// Archives is keyed by the name of each platform's Go constant.
	Archives map[string]toolbox.Archive
}

func generate(ctx context.Context, tools []tool) ([]byte, error) {
	var all []pinned
	for _, tool := range tools {
		archives := map[string]toolbox.Archive{}
		for platform, build := range tool.builds {
			pin, err := pinBuild(ctx, tool, build)
			if err != nil {
				return nil, fmt.Errorf("%s %s for %s: %w", tool.Name, tool.Version, platform, err)
			}
			archives[platformConstants[platform]] = pin
		}
		all = append(all, pinned{tool, archives})
	}
	return render(all)
}

func render(all []pinned) ([]byte, error) {
	var source bytes.Buffer
	if err := template.Must(template.New("pins").Parse(layout)).Execute(&source, all); err != nil {
		return nil, err
	}
	return format.Source(source.Bytes())
}

func pinBuild(ctx context.Context, tool tool, build string) (toolbox.Archive, error) {
	pin := tool.archiveOf(build)
	content, err := fetch(ctx, pin)
	if err != nil {
		return pin, err
	}
	pin.Bytes = int64(len(content))
	pin.SHA256 = fmt.Sprintf("%x", sha256.Sum256(content))

	work, err := os.MkdirTemp("", "pin-")
	if err != nil {
		return pin, err
	}
	defer os.RemoveAll(work)
	file, unpacked := filepath.Join(work, pin.File), filepath.Join(work, "unpacked")
	if err := os.WriteFile(file, content, 0o600); err != nil {
		return pin, err
	}
	if err := archive.Unpack(file, unpacked, tool.Program); err != nil {
		return pin, err
	}
	pin.Content, err = archive.Checksum(unpacked)
	return pin, err
}

// archiveOf names the file of one build.
func (t tool) archiveOf(build string) toolbox.Archive {
	if t.Registry == toolbox.NPM {
		return toolbox.Archive{Project: build, File: path.Base(build) + "-" + t.Version + ".tgz"}
	}
	return toolbox.Archive{Project: t.Name, File: t.Name + "-" + t.Version + "-py3-none-" + build + ".whl"}
}

func fetch(ctx context.Context, pin toolbox.Archive) ([]byte, error) {
	mirror, err := registry.Settings{}.MirrorOf(pin.Project, pin.File)
	if err != nil {
		return nil, err
	}
	address, err := mirror.Locate(ctx, download.Client{}, pin.Project, pin.File)
	if err != nil {
		return nil, err
	}
	page, err := mirror.Authorize(download.Client{}).Page(ctx, address, "*/*", maxArchiveBytes)
	return page.Body, err
}

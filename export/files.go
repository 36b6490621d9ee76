package export

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/orangu/orangu/review"
)

// artifacts are written in this order. The JSON comes first, since every other file can be regenerated from it. The PDF
// comes last, since a bad font can make it fail.
var artifacts = []struct {
	name   string
	format Format
}{
	{"report.json", FormatJSON},
	{"report.md", FormatMarkdown},
	{"report.sarif", FormatSARIF},
	{"gl-code-quality-report.json", FormatCodeQuality},
	{"junit.xml", FormatJUnit},
	{"report.pdf", FormatPDF},
}

// ArtifactNames lists the files that WriteArtifacts writes.
func ArtifactNames() []string {
	names := make([]string, len(artifacts))
	for i, artifact := range artifacts {
		names[i] = artifact.name
	}
	return names
}

// WriteArtifacts writes the files of a pipeline step into a folder that exists: report.json, report.md,
// report.sarif, gl-code-quality-report.json, junit.xml and report.pdf. It stops at the first that fails.
func WriteArtifacts(dir string, report *review.Report, printer Printer) error {
	for _, artifact := range artifacts {
		err := WriteFile(filepath.Join(dir, artifact.name), func(w io.Writer) error {
			return Write(w, report, artifact.format, Options{PDF: printer})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// WriteFile saves the output of write to path. An existing file is replaced only once the new content is complete. A
// symbolic link to a file is replaced rather than followed, because the change under review may have planted the link.
func WriteFile(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	err := write(&content)
	if err == nil {
		err = replace(path, content.Bytes())
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return nil
}

func replace(path string, content []byte) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		// A device or a pipe, such as /dev/stdout, must be written to and not replaced.
		return os.WriteFile(path, content, 0)
	}
	return renameio.WriteFile(path, content, 0o666)
}

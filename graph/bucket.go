package graph

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/internal/atomicfile"
)

const (
	// indexVersion goes up with any change to what parse extracts.
	indexVersion = 6
	// Files are spread over buckets so that an edit rewrites little.
	bucketCount = 128
)

func bucketOf(path string) int { return int(crc32.ChecksumIEEE([]byte(path)) % bucketCount) }

// bucket is the part of the index that is stored in one file. The file has four sections, each with its length and
// checksum, so that a reader can skip the sections that it does not need.
type bucket struct {
	entries []Entry
	files   []*File
	parsed  int
	unsaved error
}

type outlineRecord struct {
	Entry
	Digest  [16]byte
	Outline parse.Outline
}

type linksRecord struct {
	Links   parse.Links
	Results [][]parse.Expression
}

// bucketPath puts the version in the file name, so that a bucket in another format is never read.
func bucketPath(dir string, version, number int) string {
	return filepath.Join(dir, fmt.Sprintf("v%d-%03d", version, number))
}

func (b *bucket) update(ctx context.Context, options Options, number int, looked func()) error {
	path := bucketPath(options.Dir, indexVersion, number)
	var stored map[string]*File
	if options.Dir != "" {
		stored = load(path, options.Details)
	}
	current := len(stored) == len(b.entries) && !slices.ContainsFunc(b.entries, func(entry Entry) bool { return !stored[entry.Path].matches(entry) })
	if !current && stored != nil {
		stored = load(path, Shapes|Links|Mentions)
	}
	for _, entry := range b.entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		file, parsed := refresh(options.Source, entry, stored[entry.Path])
		if b.files = append(b.files, file); parsed {
			b.parsed++
		}
		looked()
	}
	if !current && options.Dir != "" {
		b.unsaved = save(path, b.files)
	}
	if stored == nil && options.Dir != "" {
		for older := range indexVersion {
			_ = os.Remove(bucketPath(options.Dir, older, number)) // usually the file does not exist
		}
	}
	for _, file := range b.files {
		if options.Details&Shapes == 0 {
			file.Copyable = parse.Copyable{}
		}
		if options.Details&Links == 0 {
			file.Links, file.Results = parse.Links{}, nil
		}
		if options.Details&Mentions == 0 {
			file.Mentions = ""
		}
	}
	return nil
}

func save(path string, files []*File) error {
	outlines, shapes, links := make([]outlineRecord, len(files)), make([]parse.Copyable, len(files)), make([]linksRecord, len(files))
	mentions := make([]parse.Mentions, len(files))
	for i, file := range files {
		outlines[i] = outlineRecord{file.Entry, file.Digest, file.Outline}
		shapes[i] = file.Copyable
		links[i] = linksRecord{file.Links, file.Results}
		mentions[i] = file.Mentions
	}
	return atomicfile.Write(path, slices.Concat(section(outlines), section(shapes), section(links), section(mentions)))
}

type sectionHead struct{ Length, Checksum uint32 }

func section[T any](records []T) []byte {
	var body bytes.Buffer
	_ = gob.NewEncoder(&body).Encode(records) // encoding plain values into memory cannot fail
	head, _ := binary.Append(nil, binary.LittleEndian, sectionHead{uint32(body.Len()), crc32.ChecksumIEEE(body.Bytes())})
	return append(head, body.Bytes()...)
}

func readSection[T any](from *io.SectionReader, wanted bool) (records []T, err error) {
	var head sectionHead
	if err := binary.Read(from, binary.LittleEndian, &head); err != nil || int64(head.Length) > from.Size() {
		return nil, errDamaged
	}
	if !wanted {
		_, err = from.Seek(int64(head.Length), io.SeekCurrent)
		return nil, err
	}
	body := make([]byte, head.Length)
	if _, err := io.ReadFull(from, body); err != nil || crc32.ChecksumIEEE(body) != head.Checksum {
		return nil, errDamaged
	}
	return records, gob.NewDecoder(bytes.NewReader(body)).Decode(&records)
}

// load returns nil for a bucket that is missing or damaged, which is then built again.
func load(path string, details Detail) map[string]*File {
	stored, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer stored.Close()
	info, err := stored.Stat()
	if err != nil {
		return nil
	}
	from := io.NewSectionReader(stored, 0, info.Size())
	outlines, outlineErr := readSection[outlineRecord](from, true)
	shapes, shapeErr := readSection[parse.Copyable](from, details&Shapes != 0)
	links, linkErr := readSection[linksRecord](from, details&Links != 0)
	mentions, mentionErr := readSection[parse.Mentions](from, details&Mentions != 0)
	if outlineErr != nil || shapeErr != nil || linkErr != nil || mentionErr != nil {
		return nil
	}
	files := make(map[string]*File, len(outlines))
	for i, record := range outlines {
		file := &File{Entry: record.Entry, Digest: record.Digest, File: parse.File{Outline: record.Outline}}
		if i < len(shapes) {
			file.Copyable = shapes[i]
		}
		if i < len(links) {
			file.Links, file.Results = links[i].Links, links[i].Results
		}
		if i < len(mentions) {
			file.Mentions = mentions[i]
		}
		files[file.Path] = file
	}
	return files
}

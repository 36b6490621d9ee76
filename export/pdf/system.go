package pdf

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
)

// cjkFiles are the common fonts for Chinese, Japanese and Korean, best first. The licence of each allows embedding.
var cjkFiles = []string{
	"NotoSansCJK-Regular.ttc", "NotoSansCJK-VF.ttc", "NotoSansCJK*-Regular.otf", "SourceHanSans*Regular.*",
	"Arial Unicode.ttf", "wqy-microhei.ttc", "wqy-zenhei.ttc", "Hiragino Sans GB.ttc", "DroidSansFallback*.ttf",
}

// SystemPrinter returns a printer that falls back on this machine's fonts. Its fontFile may be empty.
func SystemPrinter(fontFile string) Printer {
	return Printer{FontFile: fontFile, FontFolders: SystemFolders()}
}

// SystemFolders are where Linux and macOS keep fonts.
func SystemFolders() []string {
	folders := []string{"/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "/Library/Fonts"}
	if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(home, ".local/share/fonts"), filepath.Join(home, "Library/Fonts"))
	}
	return folders
}

// findCJK returns the first of cjkFiles that is in one of the folders and can be read, or nil.
func findCJK(folders []string) []*sfnt.Font {
	var paths []string
	for _, folder := range folders {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
			paths = append(paths, path)
			return nil // most of the folders do not exist
		})
	}
	for _, pattern := range cjkFiles {
		for _, path := range paths {
			if matches, _ := filepath.Match(pattern, filepath.Base(path)); !matches {
				continue
			}
			if fonts, err := readFonts(path); err == nil {
				return fonts
			}
		}
	}
	return nil
}

// readFonts reads a TrueType or OpenType file, which may be a collection.
func readFonts(path string) ([]*sfnt.Font, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	collection, err := sfnt.ParseCollection(data)
	if err != nil {
		return nil, err
	}
	fonts := make([]*sfnt.Font, collection.NumFonts())
	for i := range fonts {
		if fonts[i], err = collection.Font(i); err != nil {
			return nil, err
		}
	}
	if len(fonts) == 0 {
		return nil, errors.New("it holds no font")
	}
	return fonts, nil
}

// forRegion picks the Chinese, Japanese or Korean font of a collection. The three languages draw some shared characters
// differently, and only kana or Hangul in the text shows which language it is. The default is Simplified Chinese.
func forRegion(fonts []*sfnt.Font, characters []rune) *sfnt.Font {
	has := func(script *unicode.RangeTable) bool {
		return slices.ContainsFunc(characters, func(r rune) bool { return unicode.Is(script, r) })
	}
	region := " SC"
	switch {
	case has(unicode.Hiragana) || has(unicode.Katakana):
		region = " JP"
	case has(unicode.Hangul):
		region = " KR"
	}
	for _, font := range fonts {
		if family, _ := font.Name(nil, sfnt.NameIDFamily); strings.HasSuffix(family, region) {
			return font
		}
	}
	return fonts[0]
}

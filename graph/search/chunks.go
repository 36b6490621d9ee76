package search

import (
	"crypto/sha256"
	"strings"
	"unicode/utf8"

	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/parse"
)

const (
	// A chunk of this size stays within a small embedder's 512 tokens.
	chunkBytes     = 900
	signatureBytes = 160
	// nameWeight is how many mentions a word in a symbol's name is worth.
	nameWeight = 3
)

// key names a chunk by its text.
type key [16]byte

func keyOf(chunk string) key {
	sum := sha256.Sum256([]byte(chunk))
	return key(sum[:16])
}

// ownLines returns each symbol's lines, including its comment. Of a nested symbol, only the first line is included.
func ownLines(file *graph.File, text string) [][]string {
	lines := strings.Split(text, "\n")
	owner, own := make([]int, len(lines)+1), make([][]string, len(file.Symbols))
	for i, symbol := range file.Symbols {
		for line := symbol.CommentLine; line <= min(symbol.EndLine, len(lines)); line++ {
			owner[line] = i
		}
	}
	for i, symbol := range file.Symbols {
		for line := symbol.CommentLine; line <= min(symbol.EndLine, len(lines)); line++ {
			if inner := file.Symbols[owner[line]]; owner[line] == i || line == symbol.Line || line == inner.Line && inner.Parent == i {
				own[i] = append(own[i], strings.Join(strings.Fields(lines[line-1]), " "))
			}
		}
	}
	return own
}

// chunksOf splits a symbol into texts to embed. Each names the symbol and its
// path, and the later ones repeat its signature.
func chunksOf(path string, symbol parse.Symbol, lines []string) (chunks []string) {
	head := spaced(symbol.FullName()) + " in " + path + "\n"
	body := strings.ToValidUTF8(strings.Join(lines, "\n"), " ")
	for {
		end := cutAt(body, chunkBytes)
		if chunks, body = append(chunks, head+body[:end]), body[end:]; strings.TrimSpace(body) == "" {
			return chunks
		}
		if at := symbol.Line - symbol.CommentLine; len(chunks) == 1 && at < len(lines) {
			head += strings.ToValidUTF8(lines[at][:cutAt(lines[at], signatureBytes)], " ") + "\n"
		}
	}
}

// cutAt returns where to end a piece of at most limit bytes: after a line if that is not too early.
func cutAt(text string, limit int) int {
	if len(text) <= limit {
		return len(text)
	}
	if end := strings.LastIndexByte(text[:limit], '\n'); end > limit/2 {
		return end + 1
	}
	for limit > 1 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return limit
}

// entry is what is kept of one symbol.
type entry struct {
	// Terms is a flat list of (term, count) pairs.
	Terms  []uint32
	Length int
	// Chunks holds the keys of its chunks, one after another.
	Chunks []byte
}

func entriesOf(file *graph.File, text string, stems stemmer) []entry {
	entries := make([]entry, len(file.Symbols))
	// Every symbol gets its language's name as a term. In a query, "python" then favours all Python symbols equally.
	shared := stems.terms(file.Path + " " + file.Language().Name)
	for i, lines := range ownLines(file, text) {
		symbol := file.Symbols[i]
		terms := append(stems.terms(strings.Join(lines, " ")+strings.Repeat(" "+symbol.Name, nameWeight-1)+" "+symbol.Owner), shared...)
		entries[i] = entry{Terms: counted(terms), Length: len(terms)}
		for _, chunk := range chunksOf(file.Path, symbol, lines) {
			k := keyOf(chunk)
			entries[i].Chunks = append(entries[i].Chunks, k[:]...)
		}
	}
	return entries
}

package change

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

func isSVG(file string) bool {
	_, ext := nameAndExt(file)
	return ext == ".svg"
}

var (
	// These elements run code or embed another document.
	activeElements = names("script handler listener foreignobject iframe embed object")
	// Browsers act on elements in these namespaces.
	// Other namespaces, such as a drawing editor's, are only data to them.
	activeNamespaces = []string{"http://www.w3.org/1999/xhtml", "http://www.w3.org/1999/XSL/Transform"}
	activeAddress    = regexp.MustCompile(`(javascript|vbscript):|data:(text/|application/x|image/svg)`)
)

// isPlainDrawing reports whether a text is well-formed SVG with nothing in it that a browser would run.
// Only such a file is an image. Any other is reviewed as code.
func isPlainDrawing(text string) bool {
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The markup is ASCII in any encoding that would get this far.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	depth, roots := 0, 0
	for {
		token, err := decoder.Token()
		if err != nil {
			return errors.Is(err, io.EOF) && roots == 1
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth == 0 {
				roots++
			}
			if depth == 0 && token.Name.Local != "svg" || isActive(token) {
				return false
			}
			depth++
		case xml.EndElement:
			depth--
		case xml.CharData:
			if depth == 0 && strings.TrimSpace(string(token)) != "" {
				return false
			}
		case xml.ProcInst:
			// Any other processing instruction could load a style sheet that transforms the file, or be PHP code.
			if token.Target != "xml" && token.Target != "xpacket" {
				return false
			}
		case xml.Directive:
			// Declarations inside a DOCTYPE can add elements and attributes that the text does not show.
			if strings.Contains(string(token), "[") {
				return false
			}
		}
	}
}

func isActive(element xml.StartElement) bool {
	if activeElements[strings.ToLower(element.Name.Local)] || slices.Contains(activeNamespaces, element.Name.Space) {
		return true
	}
	return slices.ContainsFunc(element.Attr, func(attribute xml.Attr) bool {
		// Browsers ignore whitespace inside a URL, so remove it before matching.
		value := strings.ToLower(strings.Join(strings.FieldsFunc(attribute.Value, unicode.IsSpace), ""))
		animatesHandler := attribute.Name.Local == "attributeName" && strings.HasPrefix(value, "on")
		isHandler := strings.HasPrefix(strings.ToLower(attribute.Name.Local), "on")
		return isHandler || animatesHandler || activeAddress.MatchString(value)
	})
}

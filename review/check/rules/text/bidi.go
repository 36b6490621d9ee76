package text

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/bidi"

	"github.com/orangu/orangu/internal/testpath"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

var bidiControl = check.Rule{
	ID: "bidi-control", Category: change.Security, Severity: review.Major, CWE: 451,
	Message: "An invisible control character displays this line in a different order than the compiler reads it. " +
		"Remove it, or write it as an escape.",
}

// The Unicode controls that can switch text to right-to-left. The other bidirectional controls reorder nothing without
// one of these.
const (
	embedding = '\u202b'
	override  = '\u202e'
	isolate   = '\u2067'
	// firstStrong takes the direction of the first letter after it.
	firstStrong = '\u2068'

	turningControls = string(embedding) + string(override) + string(isolate) + string(firstStrong)
)

var (
	translationExts = strings.Fields(".po .pot .xlf .xliff .xtb .arb .ftl .strings .xcstrings .resx .srt .vtt")
	// proseExts are formats that often contain human-language text, but may also contain code or settings.
	proseExts = strings.Fields(".json .yaml .yml .toml .xml .properties .ini .csv .tsv .txt .md .rst .adoc .html")

	translationFolder = regexp.MustCompile(`(?i)(?:^|/)(?:locales?|i18n|l10n|langs?|translations?)/`)
)

func findReordering(diff *change.Diff) []check.Claim {
	file := diff.Entry.Path()
	ext := strings.ToLower(path.Ext(file))
	mayBeProse := slices.Contains(proseExts, ext)
	if slices.Contains(translationExts, ext) || mayBeProse && translationFolder.MatchString(file) {
		return nil
	}
	var claims []check.Claim
	for _, row := range diff.Rows {
		if row.Op != change.Add || !strings.ContainsAny(row.Text, turningControls) {
			continue
		}
		if !slices.ContainsFunc(turnedRuns(row.Text), run.misleads) {
			continue
		}
		claim := bidiControl.At(row.New, 0)
		if testpath.IsFixture(file) || mayBeProse && strings.ContainsFunc(row.Text, isRightToLeft) {
			claim.Severity = review.Minor
		}
		claims = append(claims, claim)
	}
	return claims
}

// run is the text that one control switches to right-to-left, including any nested controls.
type run struct {
	control rune
	text    string
	// closed is false if the run lasts until the end of the line.
	closed bool
}

// turnedRuns returns the outermost runs of a line.
func turnedRuns(line string) []run {
	var runs []run
	for {
		at := strings.IndexAny(line, turningControls)
		if at < 0 {
			return runs
		}
		const width = len(string(override)) // every control is three bytes long
		control := []rune(line[at : at+width])[0]
		line = line[at+width:]
		if control == firstStrong && !opensRightToLeft(line) {
			continue
		}
		length := runLength(control, line)
		runs = append(runs, run{control: control, text: line[:length], closed: length < len(line)})
		line = line[length:]
	}
}

// runLength returns the offset of the control that closes a run, or len(rest) if none does. PDI closes an isolate and
// PDF closes an embedding or override; the wrong one closes nothing.
func runLength(control rune, rest string) int {
	isIsolate := control == isolate || control == firstStrong
	isolates, embeddings := 0, 0
	for at, r := range rest {
		switch class := classOf(r); {
		case class == bidi.LRI || class == bidi.RLI || class == bidi.FSI:
			isolates++
		case class == bidi.PDI && isolates > 0:
			isolates--
		case class == bidi.PDI && isIsolate:
			return at
		case isolates > 0 || isIsolate:
		case class == bidi.LRE || class == bidi.RLE || class == bidi.LRO || class == bidi.RLO:
			embeddings++
		case class == bidi.PDF && embeddings > 0:
			embeddings--
		case class == bidi.PDF:
			return at
		}
	}
	return len(rest)
}

// misleads reports whether the run visually reorders code, as opposed to wrapping a phrase in a right-to-left script.
func (r run) misleads() bool {
	lastLetter := strings.LastIndexFunc(r.text, isLeftToRight)
	switch {
	case r.control == override && lastLetter >= 0:
		return true
	case !strings.ContainsFunc(r.text, isRightToLeft):
		// With no right-to-left letters in the run, the only legitimate use is to wrap a placeholder for a phrase.
		wrapsOneThing := r.closed && !leavesLiteral(r.text) && !strings.ContainsFunc(r.text, isControl)
		return !wrapsOneThing && (lastLetter >= 0 || strings.ContainsAny(r.text, "0123456789"))
	default:
		return lastLetter >= 0 && leavesLiteral(r.text[:lastLetter])
	}
}

// leavesLiteral reports whether a text runs past the end of the string or the comment in which it began.
func leavesLiteral(text string) bool {
	if strings.Contains(text, "*/") || strings.Contains(text, "-->") {
		return true
	}
	return slices.ContainsFunc([]string{`"`, `'`, "`"}, func(quote string) bool {
		return strings.Count(text, quote)%2 == 1
	})
}

func opensRightToLeft(text string) bool {
	for _, r := range text {
		if isLeftToRight(r) || classOf(r) == bidi.PDI || r == firstStrong {
			return false
		}
		if isRightToLeft(r) {
			return true
		}
	}
	return false
}

func classOf(r rune) bidi.Class {
	properties, _ := bidi.LookupRune(r)
	return properties.Class()
}

func isLeftToRight(r rune) bool { return classOf(r) == bidi.L }

func isRightToLeft(r rune) bool { return classOf(r) == bidi.R || classOf(r) == bidi.AL }

func isControl(r rune) bool { return '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069' }

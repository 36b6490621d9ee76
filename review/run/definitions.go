package run

import (
	"context"
	"strings"

	"github.com/orangu/orangu/graph/parse"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
)

// definitionsIn returns a function that finds the outermost functions of a text, in the language that path implies.
// Waivers are tied to these functions.
func definitionsIn(path string) review.Definitions {
	return func(lines []string) []change.LineRange {
		language := parse.LanguageOf(path)
		if language == nil {
			return nil
		}
		var outermost []change.LineRange
		taken := 0
		for _, symbol := range language.Read(strings.Join(lines, "\n")).Symbols {
			if symbol.Kind == parse.Type || symbol.Line <= taken || symbol.EndLine > len(lines) {
				continue
			}
			// Include decorators: removing one, such as @login_required, changes the function and must end its waivers.
			start := symbol.Line
			for line := start - 1; line > taken && strings.TrimSpace(lines[line-1]) != ""; line-- {
				if isDecorator(lines[line-1]) {
					start = line
				}
			}
			taken = max(symbol.EndLine, symbol.Line)
			outermost = append(outermost, change.LineRange{Start: start, End: taken})
		}
		return outermost
	}
}

func isDecorator(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "@") || strings.HasPrefix(line, "#[")
}

// findMoves finds each definition that the change removes from one file and adds to exactly one other.
// It maps the digest of the definition's lines to its former path.
func (r *run) findMoves(ctx context.Context) map[string]string {
	lost, gained := map[string]string{}, map[string]int{}
	items := r.job.Change.Items
	for _, item := range items[:min(len(items), change.MaxFiles)] {
		if parse.LanguageOf(item.Path()) == nil || item.Skip != "" || ctx.Err() != nil {
			continue
		}
		diff, _, _ := r.job.Change.Diffs.Of(item.Entry)
		if diff == nil {
			continue
		}
		before, after := digestsOfDefinitions(item.Path(), diff.Before()), digestsOfDefinitions(item.Path(), diff.Lines)
		for digest := range before {
			if !after[digest] {
				lost[digest] = item.Old.Path
			}
		}
		for digest := range after {
			if !before[digest] {
				gained[digest]++
			}
		}
	}
	moves := map[string]string{}
	for digest, path := range lost {
		if gained[digest] == 1 {
			moves[digest] = path
		}
	}
	return moves
}

func digestsOfDefinitions(path string, lines []string) map[string]bool {
	digests := map[string]bool{}
	for _, definition := range definitionsIn(path)(lines) {
		digests[change.DigestOf(lines[definition.Start-1:definition.End])] = true
	}
	return digests
}

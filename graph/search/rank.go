package search

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/orangu/orangu/graph/parse"
)

const (
	k1, lengthWeight = 1.2, 0.75
	// These are the parts of a score that BM25 gives, and that holding all of the query's words does. The rest is the cosine.
	bm25Share, coverageShare = 0.01, 0.09
	// The best hits pass this share of their score to their callers and callees.
	seeds, seedShare = 20, 0.6
	excerptLines     = 3
)

// Query is one question.
type Query struct {
	Text  string
	Limit int
	// Keep, when set, says which files may appear.
	Keep func(path string, language *parse.Language) bool
	// Cosines comes from Corpus.Compare. Without it, words alone rank.
	Cosines []float32
}

// Result is one symbol.
type Result struct {
	Path    string     `json:"path"`
	Line    int        `json:"line"`
	EndLine int        `json:"end_line"`
	Name    string     `json:"name"`
	Owner   string     `json:"owner,omitempty"`
	Kind    parse.Kind `json:"kind"`
	Score   float64    `json:"score"`
	// Via names the better hit that calls this symbol or is called by it.
	Via     string `json:"via,omitempty"`
	Excerpt []Line `json:"excerpt"`
}

// Line is a line of a result, with the byte ranges of the words that match.
type Line struct {
	Number  int      `json:"line"`
	Text    string   `json:"text"`
	Matches [][2]int `json:"-"`
}

// Rank gives the best symbols, best first.
func (c *Corpus) Rank(query Query) []Result {
	terms := queryTerms(query.Text)
	scores, allowed := c.scores(query, terms), c.allowed(query)
	via := c.expand(scores, best(scores, allowed, seeds), weightOfTests(query.Text))
	results := []Result{}
	for _, i := range best(scores, allowed, query.Limit) {
		d := c.documents[i]
		results = append(results, Result{
			Path: d.file.Path, Line: d.Line, EndLine: d.EndLine, Name: d.Name, Owner: d.Owner, Kind: d.Kind,
			Score: math.Round(scores[i]*1e4) / 1e4, Via: via[i], Excerpt: c.excerpt(d, terms),
		})
	}
	return results
}

// scores are each symbol's own, before its callers and callees count.
func (c *Corpus) scores(query Query, terms []term) []float64 {
	scores, coverage := c.bm25(terms)
	for i, cosine := range query.Cosines {
		scores[i] = bm25Share*scores[i] + coverageShare*coverage[i] + (1-bm25Share-coverageShare)*float64(cosine)
	}
	testWeight := weightOfTests(query.Text)
	name := strings.TrimSuffix(strings.TrimSpace(query.Text), "()")
	for i, document := range c.documents {
		scores[i] *= document.weight(testWeight)
		// No other score reaches 1.
		if strings.HasSuffix(name, document.Name) && (name == document.Name || name == document.FullName()) {
			scores[i] += 2
		} else if strings.EqualFold(name, document.Name) {
			scores[i]++
		}
	}
	return scores
}

// allowed asks the query about each file once.
func (c *Corpus) allowed(query Query) []bool {
	allowed := make([]bool, len(c.documents))
	for i, document := range c.documents {
		if document.number > 0 {
			allowed[i] = allowed[i-1]
		} else {
			allowed[i] = query.Keep == nil || query.Keep(document.file.Path, document.file.Language())
		}
	}
	return allowed
}

func best(scores []float64, allowed []bool, count int) (top []int) {
	for i, score := range scores {
		if allowed[i] && score > 0 && (len(top) < count || score > scores[top[len(top)-1]]) {
			top = slices.Insert(top, sort.Search(len(top), func(at int) bool { return scores[top[at]] < score }), i)
			top = top[:min(len(top), count)]
		}
	}
	return top
}

// bm25 is scaled so that the best symbol has 1. Coverage is the share of the terms that a symbol holds, by their rarity.
func (c *Corpus) bm25(terms []term) (scores, coverage []float64) {
	type posting struct{ document, count uint32 }
	postings, totalLength := make([][]posting, len(terms)), 0
	for i, document := range c.documents {
		totalLength += document.Length
		for t, wanted := range terms {
			if at := 2 * sort.Search(len(document.Terms)/2, func(at int) bool { return document.Terms[2*at] >= wanted }); at < len(document.Terms) && document.Terms[at] == wanted {
				postings[t] = append(postings[t], posting{uint32(i), document.Terms[at+1]})
			}
		}
	}
	scores, coverage = make([]float64, len(c.documents)), make([]float64, len(c.documents))
	size, totalRarity := float64(len(c.documents)), 0.0
	for _, list := range postings {
		rarity := math.Log(1 + (size-float64(len(list))+0.5)/(float64(len(list))+0.5))
		if len(list) > 0 {
			totalRarity += rarity
		}
		for _, p := range list {
			coverage[p.document] += rarity
			count, length := float64(p.count), float64(c.documents[p.document].Length)*size/float64(totalLength)
			scores[p.document] += rarity * count * (k1 + 1) / (count + k1*(1-lengthWeight+lengthWeight*length))
		}
	}
	if top := slices.Max(append(scores, 0)); top > 0 {
		for i := range scores {
			scores[i], coverage[i] = scores[i]/top, coverage[i]/totalRarity
		}
	}
	return scores, coverage
}

// expand raises the neighbours of the hits, and says through which each was raised.
func (c *Corpus) expand(scores []float64, hits []int, testWeight float64) map[int]string {
	passed, via := map[int32]float64{}, map[int]string{}
	for _, hit := range hits {
		passed[int32(hit)] = seedShare * min(scores[hit], 1)
	}
	for at, end := range c.calls {
		other := c.calls[at^1]
		if score := passed[end] * c.documents[other].weight(testWeight); score > scores[other] {
			scores[other], via[int(other)] = score, c.documents[end].FullName()
		}
	}
	return via
}

// excerpt is the symbol's first line, and those of its lines that match the most words.
func (c *Corpus) excerpt(d document, terms []term) []Line {
	const longestLine = 200
	text := maskedText(c.source, d.file.Path)
	lines, stems, all := strings.Split(text, "\n"), stemmer{}, []Line{}
	for number := d.CommentLine; number <= min(d.EndLine, len(lines)); number++ {
		line := Line{Number: number, Text: strings.TrimRightFunc(lines[number-1], unicode.IsSpace)}
		line.Text = line.Text[:cutAt(line.Text, longestLine)]
		line.Matches = matchesIn(line.Text, terms, stems)
		if number == d.Line {
			all = slices.Insert(all, 0, line)
		} else if len(line.Matches) > 0 {
			all = append(all, line)
		}
	}
	slices.SortStableFunc(all[min(len(all), 1):], func(a, b Line) int { return cmp.Compare(len(b.Matches), len(a.Matches)) })
	all = all[:min(len(all), excerptLines)]
	slices.SortFunc(all, func(a, b Line) int { return cmp.Compare(a.Number, b.Number) })
	return all
}

// matchesIn joins the pieces that overlap.
func matchesIn(text string, terms []term, stems stemmer) (matches [][2]int) {
	for start, end := range pieces(text) {
		if !slices.Contains(terms, stems.term(text[start:end])) {
			continue
		}
		if last := len(matches) - 1; last >= 0 && start < matches[last][1] {
			matches[last][1] = end
		} else {
			matches = append(matches, [2]int{start, end})
		}
	}
	return matches
}

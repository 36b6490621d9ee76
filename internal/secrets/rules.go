package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	ahocorasick "github.com/BobuSumisu/aho-corasick"
	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// rule is one entry of gitleaks' file of rules.
type rule struct {
	ID    string
	Regex string
	// Path is a pattern for the files that the rule is about, or empty for all.
	Path string
	// SecretGroup is the group of Regex that contains the value. With 0 it is the first that matched, if any.
	SecretGroup int
	// Entropy is what a value must exceed, in bits for each byte.
	Entropy    float64
	Keywords   []string
	Allowlists []*allowlist

	pattern, paths func() *regexp.Regexp
}

// allowlist describes values that are known not to be secrets. Its list of paths is ignored, because the author of a
// change could otherwise hide a secret by choosing the file's name.
type allowlist struct {
	// RegexTarget is what Regexes are tried on: the value unless it says "match" or "line".
	RegexTarget string
	Regexes     []string
	StopWords   []string

	pattern func() *regexp.Regexp
}

// ruleSet contains the rules, and finds their keywords.
type ruleSet struct {
	rules    []*rule
	keywords *ahocorasick.Trie
	// owners maps each keyword's number to the indexes of the rules that have it.
	owners [][]int
}

// Many gitleaks patterns require a quote, a space or a semicolon after the key, and so miss a key in a URL, a list or
// an XML element. For keys with an issuer's prefix, we accept any following character that cannot be part of the key.
const (
	narrowEnding = `(?:[\x60'"\s;]|\\[nr]|$)`
	wideEnding   = `(?:[^\w-]|$)`
)

// replacedRules are gitleaks rules that we drop. They guess at a text's structure with a pattern, and this package
// reads the structure itself.
var replacedRules = []string{
	genericKind, kubernetesKind, "curl-auth-header", "curl-auth-user", "hashicorp-tf-password", "nuget-config-password",
}

// loadRules panics only if the library's embedded file is broken, which any test would show.
var loadRules = sync.OnceValue(func() *ruleSet {
	var file struct {
		Allowlist *allowlist
		Rules     []*rule
	}
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &file); err != nil {
		panic("the rules of gitleaks cannot be read: " + err.Error())
	}
	file.Allowlist.prepare()
	file.Rules = slices.DeleteFunc(file.Rules, func(r *rule) bool { return slices.Contains(replacedRules, r.ID) })

	set := &ruleSet{rules: file.Rules}
	var keywords []string
	for index, rule := range file.Rules {
		rule.prepare(file.Allowlist)
		for _, keyword := range rule.Keywords {
			number := slices.Index(keywords, keyword)
			if number < 0 {
				number = len(keywords)
				keywords = append(keywords, keyword)
				set.owners = append(set.owners, nil)
			}
			set.owners[number] = append(set.owners[number], index)
		}
	}
	set.keywords = ahocorasick.NewTrieBuilder().AddStrings(keywords).Build()
	return set
})

func (r *rule) prepare(shared *allowlist) {
	expression := r.Regex
	if isIssued(r.ID) {
		expression = strings.ReplaceAll(expression, narrowEnding, wideEnding)
	}
	if r.ID == PrivateKey {
		expression = `\A` + expression
	}
	r.pattern = compileOnce(expression)
	r.paths = compileOnce(r.Path)
	for _, list := range r.Allowlists {
		list.prepare()
	}
	r.Allowlists = append(r.Allowlists, shared)
}

func (a *allowlist) prepare() {
	a.pattern = compileOnce("(?:" + strings.Join(a.Regexes, ")|(?:") + ")")
}

func compileOnce(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// allows reports whether the allowlist exempts a match. Lists that look at the entire line are ignored, since a comment
// could then exempt the value.
func (a *allowlist) allows(match, value string) bool {
	if a.RegexTarget == "line" {
		return false
	}
	lower := strings.ToLower(value)
	if slices.ContainsFunc(a.StopWords, func(word string) bool { return strings.Contains(lower, word) }) {
		return true
	}
	target := value
	if a.RegexTarget == "match" {
		target = match
	}
	return len(a.Regexes) > 0 && a.pattern().MatchString(target)
}

// candidate is a rule with the offsets at which a text contains its keywords.
type candidate struct {
	rule     *rule
	keywords []int
}

func (s *ruleSet) candidates(folded string) []candidate {
	all := make([]candidate, len(s.rules))
	s.keywords.Walk([]byte(folded), func(last, length, number int64) bool {
		for _, index := range s.owners[number] {
			all[index].rule = s.rules[index]
			all[index].keywords = append(all[index].keywords, int(last-length+1))
		}
		return true
	})
	return slices.DeleteFunc(all, func(c candidate) bool { return c.rule == nil })
}

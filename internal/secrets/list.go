package secrets

// This file reads literals that are secrets because of their position in a list: the right side of a tuple assignment,
// or the arguments of a call.

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// earlierTargets matches a tuple assignment up to one of its names, and laterTargets from there to the first value.
	earlierTargets = compileOnce(`(?:^|;)\s*(?:(?:var|val|let|const|local|my|if)\s+)?(?:[(\[{]|list\()?\s*((?:[$@]?[\w.]+\s*,\s*)*)[$@]?$`)
	laterTargets   = compileOnce(`^((?:\s*,\s*[$@]?[\w.]+)*)[ \t]*([)\]}]?)(?: string)?[ \t]*:?=[ \t]*([(\[{]?)`)
	// keywordArgument matches `port=5432`, which shows that a list is a call's arguments and not a tuple.
	keywordArgument = regexp.MustCompile(`^\w+\s*=[^=]`)
	literalOpening  = compileOnce(`^` + wrapper + opening)

	// signInWords are in the name of a call that takes a user or a host first, and a password later.
	signInWords = strings.Fields(`
		auth authenticate authentication login signin credential credentials password connect connection
		ftp sequelize keystore wifi simplebind superuser createuser encrypt decrypt`)
	// keyedWords are in the name of a call that may take a key as any argument.
	keyedWords = strings.Fields("hmac fernet cipher cipheriv decipheriv cookieparser cookiestore secretkey securitykey bcrypt hashpw")
	// emailAddress matches a user's name that has a digit or a symbol, as a password would.
	emailAddress = regexp.MustCompile(`^[\w.+-]+@[\w-]+(\.[\w-]+)*\.[a-z]{2,}$`)
)

// readTuple reads the value at the same position as the name in `user, password = "app", "…"`.
func (d *document) readTuple(b binding) (end int, fits bool) {
	if d.hasBareValues() || b.quote != 0 {
		return 0, false
	}
	after := laterTargets().FindStringSubmatch(b.tail)
	if after == nil {
		return 0, false
	}
	before := earlierTargets().FindStringSubmatch(b.head)
	if before == nil {
		return 0, false
	}
	place := strings.Count(before[1], ",")
	targets := place + 1 + strings.Count(after[1], ",")
	// In `let user, password = "…", port;` each name has a value of its own, or none.
	isDeclaration := after[2] == "" && strings.HasPrefix(strings.TrimSpace(b.head), "let ")
	if targets == 1 || isDeclaration {
		return 0, false
	}
	items := d.itemsAt(b.name.End+len(after[0]), after[3] != "")
	if len(items) != targets || slices.ContainsFunc(items, func(item Span) bool { return keywordArgument.MatchString(d.at(item)) }) {
		return 0, false
	}
	if value, isLiteral := d.literalOf(items[place]); isLiteral {
		d.bindAssigned(b, value)
	}
	return b.name.End, true
}

// findArguments finds the passwords and keys among the arguments of calls whose names say that they take one.
func (d *document) findArguments() {
	if d.hasBareValues() {
		return
	}
	for at := range len(d.text) {
		if d.text[at] != '(' {
			continue
		}
		start := at
		for start > 0 && isNameByte(d.text[start-1]) {
			start--
		}
		first, takesSecret := firstSecretArgument(d.text[start:at])
		if !takesSecret {
			continue
		}
		items := d.itemsAt(at+1, true)
		for _, item := range items[min(first, len(items)):] {
			if value, isLiteral := d.literalOf(item); isLiteral && !isOrdinaryArgument(d.at(value)) {
				d.bind(tokenRole, value)
			}
		}
	}
}

// firstSecretArgument returns the index of the first argument that may be a secret, by the name of what is called.
func firstSecretArgument(callee string) (index int, takesSecret bool) {
	// Judge by the method alone, since the "auth" of auth.track() says nothing about the arguments. The receiver counts
	// only for generic methods, as in hmac.New.
	method := callee[strings.LastIndexByte(callee, '.')+1:]
	if !slices.Contains([]string{"new", "New", "load", "begin", "hash"}, method) {
		callee = method
	}
	words := wordsOf(callee)
	for i := range len(words) - 1 {
		words = append(words, words[i]+words[i+1])
	}
	hasOneOf := func(telling []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(telling, word) })
	}
	if hasOneOf(keyedWords) {
		return 0, true
	}
	return 1, hasOneOf(signInWords)
}

// isOrdinaryArgument reports whether a value looks like another argument of a call that takes a secret: a host, a user,
// a signal or an algorithm.
func isOrdinaryArgument(value string) bool {
	return !looksRandom(value) && (slug.MatchString(value) || emailAddress.MatchString(value) || looksLikeExpression(value))
}

// itemsAt splits a list at its top-level commas. The list ends at its closing bracket or, if it has none, with its
// statement.
func (d *document) itemsAt(start int, isInBrackets bool) []Span {
	const longestList = 3 * reach
	var items []Span
	var quote byte
	depth, at := 0, start
	for limit := min(start+longestList, len(d.text)); at < limit; {
		if quote == 0 {
			c := d.text[at]
			endsStatement := !isInBrackets && strings.IndexByte(";#\r\n", c) >= 0
			if depth == 0 && (endsStatement || strings.IndexByte(")]}", c) >= 0) {
				break
			}
			switch {
			case strings.IndexByte("([{", c) >= 0:
				depth++
			case strings.IndexByte(")]}", c) >= 0:
				depth--
			case c == ',' && depth == 0:
				items, start = append(items, d.trimmed(Span{Start: start, End: at})), at+1
			}
		}
		quote, at = d.pastPunctuation(quote, at)
	}
	if last := d.trimmed(Span{Start: start, End: min(at, len(d.text))}); strings.TrimSpace(d.at(last)) != "" {
		items = append(items, last)
	}
	return items
}

// literalOf returns the content of the literal that opens an item, if that lies on one line.
func (d *document) literalOf(item Span) (content Span, isLiteral bool) {
	quote, found := d.firstGroup(literalOpening(), item)
	if !found {
		return Span{}, false
	}
	content, closed := d.literalAt(quote)
	return content, closed && !strings.ContainsAny(d.at(content), "\r\n")
}

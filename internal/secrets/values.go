package secrets

// This file judges a value by its own text: whether it is clearly not a secret, and how much it looks like one.

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const shortestValue = 4

var (
	// reference matches a value that is, or is built from, a variable of a shell, a template or a format string.
	reference = compileOnce(`[$%]\{|\{\{.*\}\}|\{%|<%|<\?|#\{.*\}|\{\$?[\w.\[\]'"()]*\}|%\(\w+\)|\$IFS|^\$\(|^\{\{|` +
		`^(\w+[ :])?\$[A-Za-z_]+\d{0,4}$|^\$\$?[A-Z_][A-Z0-9_]*([:/.-]|$)|^\$env:|^%[\w.:()]+%$|^(\w+ )?(%[a-z]\W?)+$|^@[\w.]+@$|^__\w+__$|^<.*>$|^\[.*\]$`)
	// substitution matches what a shell would run.
	substitution = compileOnce("\\$\\([\\w./].*\\)|`.*`")
	// ordinaryForm matches harmless values that web forms, styles and routes bind to a password's name.
	ordinaryForm = compileOnce(`^(?:` + strings.Join([]string{
		// Validation rules.
		`(?:required|nullable|sometimes|bail|string|confirmed|present|filled|(?:min|max|same|different|between|size|regex):)[\w:,.]*(?:\|.*)?`,
		`[a-z_]+(?::[\w,.]+)?(?:\|[a-z_]+(?::[\w,.]+)?)+`,
		// Classes, selectors and colours.
		`(?:\w+:)*(?:text|bg|border|font|flex|grid|col|rounded|btn|form|input|icon|fa|mdi|bi|[wh]|[pm][xytblr]?)-[a-z0-9/.-]+(?: [\w:/.\[\]-]+)*`,
		`#[0-9a-fA-F]{6}|[#.][a-zA-Z_-]+|[a-z]*\[[\w-]+(?:=.*)?\]`,
		`(?:xpath=)?\(?\.?//[\w*]+[\[/].*|(?:input|form|div|button|label)[#.][\w.#-]+`,
		// The full name of a class.
		`[a-z_]+(?:\.[a-z_]+){2,}\.[A-Z]\w+`,
		// Paths, addresses, and the references of secret stores.
		`(?:~|\.\.?|[A-Z]:)?(?:[/\\]+[a-z.:_{][\w.:{}-]*)+/?(?:\?.*)?|[\w./-]+\.(?:txt|json|ya?ml|pem|key|crt|p12|jks|html|php|[jt]sx?|vue|svg|png)`,
		`[a-z][\w+.-]*://.*|(?:arn|npm|workspace|file|classpath|env|vault|urn):.*|projects/.*/secrets/.*`,
		// Regular expressions, small numbers, durations, versions, dates and algorithms.
		`/?\^.*\$/?[a-z]*|\(\?.*|.*\\[wds][*+].*|\d{1,5}[a-z]{0,2}|[\^~v]?\d+(?:\.\d+)+(?:[-(].*)?|\d{4}-\d\d-\d\d.*`,
		`(?i:(?:hmac-?|pbkdf2withhmac)?(?:sha|md|aes|hs|rs|es|argon|pbkdf|oauth|base|utf|u?int|x)-?\d+(?:id|[lb]e|[_-][a-z]+[_-]?\d*)?)`,
		// Placeholders in a manual.
		`(?i:your[_-].*|(?:your|enter|insert|replace|change)[ _-]?[a-z _-]*|x+|[*•.#_-]+)`,
	}, "|") + `)$`)

	// foreignWord matches a translated label, which has letters outside ASCII and no digit.
	foreignWord = compileOnce(`^[^\d!@#$%^&*]*[^\x00-\x7f][^\d!@#$%^&*]*$|^(\\u[0-9a-f]{4})+$`)

	ordinaryWords = strings.Fields(`
		true false null none nil undefined empty unset yes off auto default optional required hidden hashed encrypted
		string text number boolean bool bytes object function input email username write read inherit include omit same-origin
		basic bearer bcrypt scrypt plain pass fail passed failed password secret token redacted filtered todo example
		x-oauth-basic`)
	// proseWords are common words that show a value to be a sentence rather than a passphrase.
	proseWords = strings.Fields(`
		a an the is are was be must should can cannot not no of to for in on at with and or your you please this that
		required invalid missing too`)
	// lazyOpenings start weak but real secrets, such as "super-secret", which would otherwise be taken for a secret's name.
	lazyOpenings = strings.Fields("my super very top")

	// nameForm matches words that punctuation joins, with at most one digit at the end.
	nameForm       = regexp.MustCompile(`^[A-Za-z_][A-Za-z_.:/#-]*\d?$`)
	constantForm   = regexp.MustCompile(`^[A-Z][A-Z0-9]*(_[A-Z][A-Z0-9]*)+$`)
	identifierForm = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	callForm       = regexp.MustCompile(`^[A-Za-z_][\w.]*\([\w.]*\)?$`)
	memberForm     = regexp.MustCompile(`^[a-z_][a-z0-9_]*(\.[A-Za-z_]\w*)+(\(|$)`)
	// slug matches words in lower case that punctuation joins, as in a class or a key of a message.
	slug = regexp.MustCompile(`^[a-z0-9]+([_./:-][a-z0-9]+)+$`)
	// expressionForm matches the start of a call, an index or a member.
	expressionForm = regexp.MustCompile(`^[&*!$@:]?[A-Za-z_][A-Za-z_]*\d{0,3}[A-Za-z_]*([({\[<]|::|->|\??\.[A-Za-z_])|^[({\[]`)
)

// isHarmless reports whether a value is clearly not a secret, whatever name it is bound to.
func isHarmless(value string) bool {
	switch {
	case len(value) < shortestValue || IsMasked(value) || slices.Contains(ordinaryWords, strings.ToLower(value)):
		return true
	case reference().MatchString(value) || foreignWord().MatchString(value):
		return true
	case looksRandom(value) && (base64Line.MatchString(value) || !strings.ContainsAny(value, "/:|") && value[0] != '^'):
		return false
	case ordinaryForm().MatchString(value):
		return true
	case strings.ContainsFunc(value, unicode.IsSpace):
		return !isPassphrase(value)
	}
	return namesASecret(value)
}

// namesASecret reports whether a value is itself the name of a field, a header, a message or a variable, such as
// "current-password".
func namesASecret(value string) bool {
	if constantForm.MatchString(value) && !looksRandom(value) {
		return true
	}
	return nameForm.MatchString(value) && roleOf(value) != noRole &&
		!slices.ContainsFunc(lazyOpenings, func(word string) bool { return strings.HasPrefix(fold(value), word) })
}

// isPassphrase reports whether a value with spaces is a passphrase, rather than a sentence, a label or a command.
func isPassphrase(value string) bool {
	fields := strings.Fields(value)
	isProse := func(field string) bool {
		field = fold(strings.Trim(field, ".,:"))
		return slices.Contains(proseWords, field) || field == "password" || field != "" && strings.ContainsAny(field[:1], "-/$+=")
	}
	if slices.ContainsFunc(fields, isProse) || strings.ContainsAny(value, "|;(){}<>`\"'") {
		return false
	}
	const fewestWords = 3
	return slices.ContainsFunc(fields, isDistinctive) ||
		len(fields) >= fewestWords && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz0123456789 ") == ""
}

// isDistinctive reports whether a value is unlikely to be ordinary words: it mixes letters with a digit or a symbol, or
// looks random.
func isDistinctive(value string) bool {
	const shortest = 6
	hasLetter := strings.ContainsFunc(value, unicode.IsLetter)
	hasOther := strings.ContainsAny(strings.TrimRight(value, "!?"), "0123456789!#$%^&*+=~@")
	return len(value) >= shortest && hasLetter && hasOther || looksRandom(value)
}

// looksLikePassword reports whether a value has letters and digits, and does not look like a sample, a hash or a name.
func looksLikePassword(value string) bool {
	const shortest, longest = 8, 64
	lower := fold(value)
	contains := func(mark string) bool { return strings.Contains(lower, mark) }
	isName := slug.MatchString(value) && !looksRandom(value)
	return len(value) >= shortest && len(value) <= longest && !isName && value != strings.ToUpper(value) &&
		strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, " \\{}()<>") && value[0] != '$' &&
		!slices.ContainsFunc(placeholderMarks, contains) && !slices.ContainsFunc([]string{"pass", "pwd", "demo"}, contains)
}

// looksLikeNoise reports whether a value is a long run of random printable characters, such as a WordPress salt. Its
// spaces and brackets would otherwise make it look like a sentence or a template.
func looksLikeNoise(value string) bool {
	const shortest, leastEntropy, longestMeanWord = 32, 4.6, 2.2
	if len(value) < shortest || !strings.Contains(value, " ") || entropy(value) < leastEntropy {
		return false
	}
	// A regular expression has many symbols and short words too.
	if value[0] == '^' || strings.Contains(value, `\`) || strings.Contains(value, "a-z") || strings.Contains(value, "0-9") {
		return false
	}
	return meanWordLength(value) < longestMeanWord
}

// looksLikeShortKey is like looksRandom, for a value too short for entropy to mean much. It accepts k7m2xv9r but not
// deploy2024.
func looksLikeShortKey(value string) bool {
	const shortest, fewestJoints = 8, 3
	return len(value) >= shortest && jointsOf(value) >= fewestJoints && strings.ContainsAny(value, "0123456789")
}

// jointsOf counts the word boundaries that come from a change of case or between letters and digits, and not from a
// separator.
func jointsOf(value string) int {
	return len(wordsOf(value)) - len(strings.FieldsFunc(value, isSeparator))
}

// looksRandom reports whether a value looks machine-generated. Such a value changes between capitals, small letters and
// digits every two or three characters, whereas a name has longer words.
func looksRandom(value string) bool {
	const shortest, longestMeanWord, leastEntropy = 16, 3.2, 3.0
	if len(value) < shortest || strings.ContainsAny(value, " \t") || entropy(value) < leastEntropy {
		return false
	}
	// Short words that punctuation divides, as in "en-us_to_de-de_v2", are not random.
	const fewestJoints = 4
	return jointsOf(value) >= fewestJoints && meanWordLength(value) < longestMeanWord
}

// meanWordLength is 0 for a value without letters or digits.
func meanWordLength(value string) float64 {
	words := wordsOf(value)
	return float64(len(strings.Join(words, ""))) / float64(max(len(words), 1))
}

func isSeparator(r rune) bool { return strings.ContainsRune("_-./:", r) }

// looksLikeCode reports whether a value without quotes reads as an expression, in a text that may be code.
func looksLikeCode(value string) bool {
	return looksLikeExpression(value) || identifierForm.MatchString(value) && !looksRandom(value) && looksLikeIdentifier(value)
}

// looksLikeExpression reports whether a value looks like a call, an index or a member access. A random key may start
// like one by chance, so the loosest pattern does not apply to a value that looks random.
func looksLikeExpression(value string) bool {
	return callForm.MatchString(value) || memberForm.MatchString(value) || expressionForm.MatchString(value) && !looksRandom(value)
}

// looksLikeIdentifier accepts names such as argon2Digest and user_input, but not passwords such as Summer2024 and hunter.
func looksLikeIdentifier(value string) bool {
	words := wordsOf(value)
	for i, word := range words {
		isSize := slices.Contains([]string{"16", "32", "64", "128", "256", "512"}, word)
		// The 3 of s3cret stands for a letter.
		isVersion := len(word) == 1 && i > 0 && i < len(words)-1 && len(words[i-1]) > 1 && !strings.Contains(value, word+words[i+1])
		if isDigit(word[0]) && !isSize && !isVersion {
			return false
		}
	}
	return len(words) > 1
}

// entropy returns a value's Shannon entropy, in bits per byte.
func entropy(value string) float64 {
	var counts [256]int
	for i := range len(value) {
		counts[value[i]]++
	}
	bits := 0.0
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(value))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

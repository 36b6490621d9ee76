package secrets

import (
	"slices"
	"strings"
)

// role is how strongly a name suggests that its value is a secret. The higher the role, the less the value itself must
// look like a secret.
type role int

const (
	noRole role = iota
	// hintRole is for names such as cache_key and token_url, whose value is a secret only if it looks random.
	hintRole
	// tokenRole is for names such as token and auth, which parsers and options use too. A plain word is not taken for a
	// secret.
	tokenRole
	// keyRole is for names such as client_secret and api_key. Any value is a secret, unless it is clearly harmless.
	keyRole
	// passwordRole is keyRole for a value that a person makes up.
	passwordRole
)

var (
	// Every name that has a role contains one of the stems, so lines without any are skipped.
	stems = strings.Fields("pass pw psk secret token key auth cred salt pepper cookie session")

	passwordEndings = strings.Fields(`
		password passwords passwd passphrase passcode pass pwd rootpw bindpw masterauth`)
	passwordWords = strings.Fields("pw psk")
	// falseFriends end like a password's name, but are not one.
	falseFriends = strings.Fields("bypass compass overpass surpass subpass multipass askpass oldpwd")
	keyEndings   = strings.Fields("secret apikey secretkey accesskey privatekey authtoken apitoken accesstoken")
	tokenWords   = strings.Fields("token tokens secrets auth authorization credential credentials creds salt pepper cookie")
	hintWords    = strings.Fields("key keys session sessionid")
	// keyKinds and tokenKinds are the words before "key" and "token" that make it a secret's name.
	keyKinds = strings.Fields(`
		api secret access private signing encryption master app license account auth client shared hmac jwt crypto cipher
		aes admin subscription deploy role`)
	tokenKinds = strings.Fields("api auth access refresh bearer bot secret private admin deploy")
	// qualifiers may follow the word that says what a value is, as in SECRET_KEY_BASE and password_prod.
	qualifiers = strings.Fields(`
		base value data b hex plain raw str string default old new confirm confirmation equals
		prod production staging stage dev development test local live`)
	// properties end the name of a fact about a secret, as in ACCESS_TOKEN_EXPIRES.
	properties = strings.Fields(`
		algorithm alg encoding format type length size ttl expires expiry expiration in lifetime timeout age
		name field header prefix pattern regex url uri path file version region`)
	// labelOpenings are first words that mark a name as a flag, a label or a reference, as in showPassword or
	// existingSecret.
	labelOpenings = strings.Fields("existing is has use show hide enable require forgot invalid wrong missing err error label")
)

func hasStem(folded string) bool {
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(folded, stem) })
}

// roleOf reads a name in any convention: DB_PASSWORD, dbPassword, db.password, --db-password or "Secret access key".
func roleOf(name string) role {
	const longestName = 120
	if len(name) > longestName || !hasStem(fold(name)) {
		return noRole
	}
	words := wordsOf(name)
	core := words
	for len(core) > 1 && (isDigit(core[len(core)-1][0]) || slices.Contains(qualifiers, core[len(core)-1])) {
		core = core[:len(core)-1]
	}
	found := roleOfEnding(core)
	if found != noRole && slices.Contains(labelOpenings, words[0]) {
		return hintRole
	}
	// The word that marks a secret may come before the end, as in DB_PASSWORD_REPLICA. But it also does in the harmless
	// password_field, so such names get a weaker role.
	for end := len(core) - 1; end > 0 && found < tokenRole; end-- {
		switch inner := roleOfEnding(core[:end]); {
		case inner >= keyRole && name == strings.ToUpper(name) && !slices.Contains(properties, core[len(core)-1]):
			found = tokenRole
		case inner != noRole:
			found = hintRole
		}
	}
	return found
}

func roleOfEnding(words []string) role {
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	endsIn := func(ending string) bool { return strings.HasSuffix(last, ending) }
	switch {
	case slices.Contains(falseFriends, last):
		return noRole
	case slices.ContainsFunc(passwordEndings, endsIn) || slices.Contains(passwordWords, last):
		return passwordRole
	case slices.ContainsFunc(keyEndings, endsIn),
		(last == "key" || last == "keys") && slices.Contains(keyKinds, before),
		last == "token" && slices.Contains(tokenKinds, before):
		return keyRole
	case slices.Contains(tokenWords, last) || endsIn("token"):
		return tokenRole
	case slices.Contains(hintWords, last):
		return hintRole
	}
	return noRole
}

// wordsOf splits a text at punctuation, at capitals and around digits. The words are in lower case.
func wordsOf(text string) []string {
	var words []string
	for start := 0; start < len(text); {
		end := endOfWord(text, start)
		if end > start {
			words = append(words, fold(text[start:end]))
		}
		start = max(end, start+1)
	}
	return words
}

func endOfWord(text string, start int) int {
	run := func(from int, belongs func(byte) bool) int {
		for from < len(text) && belongs(text[from]) {
			from++
		}
		return from
	}
	if isDigit(text[start]) {
		return run(start, isDigit)
	}
	capitals := run(start, isUpper)
	end := run(capitals, isLower)
	// In APIKey, the last capital starts the next word.
	if capitals-start > 1 && end > capitals {
		return capitals - 1
	}
	return end
}

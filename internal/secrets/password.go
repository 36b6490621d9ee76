package secrets

import "slices"

// Password is the Kind of a password that a person made up. The library's rules
// look for random keys, and pass over these.
const Password = "password"

// likelyPassword is the Kind of a word that stands where a password would, in a form that harmless words have too.
const likelyPassword = "likely password"

// settingsFile matches the files in which a value needs no quotes, and so cannot be a variable's name.
const settingsFile = `(?i)(\.(ya?ml|properties|ini|cfg|conf|env)|(^|/)(\.env|Dockerfile|Containerfile)[^/]*)$`

// passwordRules find one that is given to a name that says so, and one in an address.
func passwordRules() []*rule {
	// A real password has letters and digits, and is no name of a variable or of the thing itself.
	notReal := func() []*allowlist {
		return []*allowlist{{
			Regexes:   []string{`^[^0-9]*$`, `^[^A-Za-z]*$`, `^[$%{<\[/.]`, `[{}()<>]`, `^[A-Z0-9_]+$`, `^[0-9.]+\.[0-9.]+$`},
			StopWords: slices.Concat(placeholderMarks, []string{"pass", "pwd", "sha", "md5", "base64", "pbkdf"}),
		}}
	}
	return []*rule{
		{
			ID: Password, Keywords: []string{"passw"}, SecretGroup: 1, Allowlists: notReal(),
			Regex: `(?i)passw(?:or)?d\\?["']?\s*(?::\s*[\w&]+\s*|string\s*)?(?:=|:=|:|=>)\s*\\?["']([^\s"'\\]{8,64})\\?["']`,
		},
		{
			ID: Password, Keywords: []string{"://"}, SecretGroup: 1, Allowlists: notReal(),
			Regex: `[a-z]://[\w.%+-]*:([^\s"'\\/@]{6,64})@[\w-]`,
		},
		{
			// As in setPassword("…"), PASSWORD '…' and PASSWORD || "…".
			ID: likelyPassword, Keywords: []string{"passw"}, SecretGroup: 1, Allowlists: notReal(),
			Regex: `(?i)passw(?:or)?d(?:\(|\s+|\s*(?:\|\||\?\?)\s*)["']([^\s"'\\]{8,64})["']`,
		},
		{
			ID: likelyPassword, Keywords: []string{"passw"}, SecretGroup: 1, Allowlists: notReal(),
			Regex: `(?i)passw(?:or)?d>([^\s<]{8,64})</`,
		},
		{
			ID: likelyPassword, Keywords: []string{"passw"}, SecretGroup: 1, Allowlists: notReal(), Path: settingsFile,
			Regex: `(?im)passw(?:or)?d(?:[ \t]*[:=][ \t]*|[ \t]+)([^\s"'\\*&!][^\s"'\\]{7,63})[ \t\r]*(?:#.*)?$`,
		},
	}
}

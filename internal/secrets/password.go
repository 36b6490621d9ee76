package secrets

import "slices"

// Password is the Kind of a password that a person made up. The library's rules
// look for random keys, and pass over these.
const Password = "password"

// passwordRules find one that is assigned to a name that says so, and one in an address.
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
			Regex: `(?i)passw(?:or)?d\\?["']?\s*(?::\s*[\w&]+\s*)?(?:=|:=|:|=>)\s*\\?["']([^\s"'\\]{8,64})\\?["']`,
		},
		{
			ID: Password, Keywords: []string{"://"}, SecretGroup: 1, Allowlists: notReal(),
			Regex: `[a-z]://[\w.%+-]*:([^\s"'\\/@]{6,64})@[\w-]`,
		},
	}
}

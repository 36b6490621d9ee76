package secrets

// This file finds secrets that have no name, and are recognised by their position in a URL, a command or a call.

import (
	"path"
	"regexp"
	"strings"
)

// position is a pattern for a place where a secret appears, such as after `mysql -p`.
type position struct {
	// keywords are in lower case. The pattern is tried only on a line that contains one.
	keywords []string
	// The last group of pattern that matched is the value.
	pattern func() *regexp.Regexp
	role    role
}

const (
	// shellWord is an argument of a command, in quotes or not.
	shellWord = `(?:'([^'\n]+)'|"([^"\n]+)"|([^\s'"\\;|&]+))`
	// sameCommand skips other arguments of the same command.
	sameCommand = `\b[^|;&\n]{0,200}?\s`
)

var positions = []position{
	{[]string{"@tcp(", "@unix("}, compileOnce(`\w:([^\s"'\x60]+)@(?:tcp|unix)\(`), passwordRole},
	{[]string{"jdbc:oracle"}, compileOnce(`jdbc:oracle:\w+:\w+/([^\s"'@]+)@`), passwordRole},
	// If the password is empty or a filler such as x-oauth-basic, the user name is the key.
	{[]string{"://"}, compileOnce(`\bhttps?://([\w-]+):(?:x-oauth-basic|[xX]|api_token)?@`), tokenRole},
	{[]string{"curl"}, compileOnce(`\bcurl` + sameCommand + `(?:-u ?|--user[ =])["']?([\w-]+):[xX]?(?:["'\s]|$)`), tokenRole},
	{[]string{"bearer ", "basic "}, compileOnce(`\b(?i:bearer|basic) +([\w.~+/-]{8,}=*)`), tokenRole},
	{[]string{"sig="}, compileOnce(`[?&;]sig=([\w%+/=]+)`), hintRole},
	// The option may be on a continuation line below curl.
	{[]string{"-u", "--proxy-user"}, compileOnce(`(?:\bcurl` + sameCommand + `|^\s*)(?:-u ?|--(?:proxy-)?user[ =])` +
		`(?:'[^':\s]*:([^']+)'|\\?"[^":\s]*:([^"\\]+)\\?"|[^\s:'"]*:([^\s'"\\]+))`), passwordRole},
	{[]string{"mysql", "mariadb"}, compileOnce(`\b(?:mysql|mariadb)\w*` + sameCommand + `-p` + shellWord), passwordRole},
	{[]string{"sshpass", " login", "mongo"}, compileOnce(
		`\b(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore))` + sameCommand + `-p ?` + shellWord), passwordRole},
	{[]string{"redis-cli"}, compileOnce(`\bredis-cli` + sameCommand + `-a ` + shellWord), passwordRole},
	{[]string{"sqlcmd", "mosquitto_"}, compileOnce(`\b(?:sqlcmd|mosquitto_[ps]ub)` + sameCommand + `-P ?` + shellWord), passwordRole}, //nolint:misspell // that is the program's name
	{[]string{"ldap"}, compileOnce(`\bldap(?:search|add|modify|delete|passwd|whoami)` + sameCommand + `-w ?` + shellWord), passwordRole},
	{[]string{"zip "}, compileOnce(`\b(?:un)?zip` + sameCommand + `-P ` + shellWord), passwordRole},
	{[]string{"openssl "}, compileOnce(`\bopenssl (?:enc|aes[\w-]*)` + sameCommand + `-k ` + shellWord), passwordRole},
	{[]string{"rabbitmqctl"}, compileOnce(`\brabbitmqctl (?:add_user|change_password) \S+ ` + shellWord), passwordRole},
	{[]string{"smbclient", "rpcclient"}, compileOnce(`\b(?:smb|rpc)client` + sameCommand + `-U ?["']?[\w\\/.@-]+%([^\s"']+)`), passwordRole},
	{[]string{"secret set"}, compileOnce(`\bsecret set` + sameCommand + `(?:-b|--body|--value)[ =]` + shellWord), keyRole},
	{[]string{"btoa(", "buffer.from(", "b64encode(", "getbytes("}, compileOnce(
		`(?i)\bbasic\b.{0,80}?(?:btoa|Buffer\.from|b64encode|GetBytes)\(b?["'][\w.@-]+:([^"']+)["']`), passwordRole},
	{[]string{"identified "}, compileOnce(`(?i)\bidentified (?:with \w+ )?by ['"]([^'"]+)['"]`), passwordRole},
	{[]string{"machine ", "login "}, compileOnce(`^\s*(?:machine \S+|default)\s+(?:login \S+\s+)?password (\S+)`), passwordRole},
	{[]string{"password-stdin"}, compileOnce(`\becho (?:-n )?` + shellWord + ` *\|.*--password-stdin`), passwordRole},
	{[]string{"chpasswd"}, compileOnce(`\becho ["']?\w+:([^\s"']+)["']? *\| *(?:sudo )?chpasswd`), passwordRole},
	{[]string{"htpasswd"}, compileOnce(`\bhtpasswd -\w*b\w* (?:\S+ )?[\w@.-]+ ` + shellWord), passwordRole},
	{[]string{"--from-literal"}, compileOnce(`--from-literal[= ][\w.-]+=` + shellWord), tokenRole},
	{[]string{"convertto-securestring"}, compileOnce(`(?i)ConvertTo-SecureString (?:-String )?["']([^"']+)["']`), passwordRole},
	{[]string{"jwt."}, compileOnce(`(?i)\bjwt\.(?:sign|verify|encode|decode)\((?:\{[^{}]*\}|[^(){},]+), *["']([^"']+)["']`), keyRole},
	{[]string{".equals("}, compileOnce(`"([^"]+)"\.equals\([\w.]*(?i:password|secret|token)\b`), tokenRole},
	{[]string{"new pdo(", "mysqli"}, compileOnce(
		`(?:new PDO|mysqli(?:_connect)?)\((?:"[^"]*"|'[^']*'|[^(),]+), *[^(),]+, *["']([^"']+)["']`), passwordRole},
	// A row of .pgpass, which is host:port:database:user:password.
	{[]string{":543", ":643", ":*:"}, compileOnce(`^\s*[\w.*/-]+:(?:\d+|\*):[\w*-]+:[\w*@.-]+:(\S+)$`), passwordRole},
	// A call or a tuple that is known to take a user's name and then the password. findArguments guesses at the others.
	{[]string{"auth", "credential", "getconnection", "login("}, compileOnce(
		`(?:(?i:basic_?auth|digestauth|credentials?|authentication|getConnection|\.login|\.auth)\(|\bauth ?= ?\()` +
			`(?:[^(),]{1,200}, *){1,2}["']([^"']+)["']\s*\)`), tokenRole},
}

var (
	addressPassword = compileOnce(`://[^\s"'\\/:]*:([^\s"'\\/]+|[A-Za-z][\w+/=]+)@([\w.\[\]:${}-]+)`)
	// addressUser matches a user without a password, which may be a key.
	addressUser = compileOnce(`://([\w-]+):?@`)
	// localHost matches a developer's own machine, a Docker Compose service, and the example hosts used in manuals.
	localHost = regexp.MustCompile(`^(?:[\w-]+|127\.[\d.]+|0\.0\.0\.0|\[::1\]|host\.docker\.internal|` +
		`(?:[\w.-]+\.)?(?:localhost|local|test|example|invalid|example\.\w+))(?::|$)|\$`)
	pgpassRow = compileOnce(`^(?:(?:[^:\\#]|\\.)*:){4}(.+)$`)
	awsKeyID  = compileOnce(`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`)
	awsSecret = compileOnce(`(?:^|[^\w/+])([A-Za-z0-9/+]{40})(?:[^\w/+=]|$)`)
	// keyFile matches the files that contain a secret and nothing else.
	keyFile = regexp.MustCompile(`(?i)(^|[._-])(password|passwd|pass|secret|token|key)(\.txt)?$`)
)

func (d *document) findByPosition() {
	for _, p := range positions {
		for _, line := range d.linesWith(p.keywords...) {
			d.bindMatches(p.role, p.pattern(), line)
		}
	}
	for _, line := range d.linesWith("://") {
		d.findInAddresses(line)
	}
	d.findAWSSecrets()
	switch name := fold(path.Base(d.path)); {
	case strings.Contains(name, "pgpass"):
		for _, line := range d.lines {
			d.bindMatches(passwordRole, pgpassRow(), line)
		}
	case d.syntax == unknown && keyFile.MatchString(name) && len(strings.Fields(d.text)) == 1:
		d.bindLines(keyRole, Span{End: len(d.text)})
	}
}

// linesWith returns each line that contains a keyword, once for each keyword.
func (d *document) linesWith(keywords ...string) []Span {
	var lines []Span
	for _, keyword := range keywords {
		for at := 0; ; {
			distance := strings.Index(d.folded[at:], keyword)
			if distance < 0 {
				break
			}
			line := d.lines[d.lineOf(at+distance)]
			lines, at = append(lines, line), line.End
		}
	}
	return lines
}

func (d *document) bindMatches(role role, pattern *regexp.Regexp, line Span) {
	for _, groups := range pattern.FindAllStringSubmatchIndex(d.at(line), -1) {
		for groups[len(groups)-1] < 0 {
			groups = groups[:len(groups)-2]
		}
		d.bind(role, Span{Start: line.Start + groups[len(groups)-2], End: line.Start + groups[len(groups)-1]})
	}
}

// findInAddresses finds the password or the key before the host of each address on a line.
func (d *document) findInAddresses(line Span) {
	text := d.at(line)
	if !strings.Contains(text, "@") {
		return
	}
	for _, groups := range addressPassword().FindAllStringSubmatchIndex(text, -1) {
		value, host := Span{Start: line.Start + groups[2], End: line.Start + groups[3]}, text[groups[4]:groups[5]]
		if d.bind(passwordRole, value) && looksLikePassword(d.at(value)) && !localHost.MatchString(host) {
			d.markLastLikely()
		}
	}
	for _, groups := range addressUser().FindAllStringSubmatchIndex(text, -1) {
		user := Span{Start: line.Start + groups[2], End: line.Start + groups[3]}
		if looksLikeShortKey(d.at(user)) || looksRandom(d.at(user)) {
			d.bind(tokenRole, user)
		}
	}
}

// findAWSSecrets finds an AWS secret key within a line of its key ID. It has no prefix, but is always 40 characters long.
func (d *document) findAWSSecrets() {
	var near []Span
	for _, line := range d.linesWith("akia", "asia") {
		if awsKeyID().MatchString(d.at(line)) {
			index := d.lineOf(line.Start)
			near = append(near, d.lines[max(index-1, 0):min(index+2, len(d.lines))]...)
		}
	}
	for _, line := range near {
		d.bindMatches(hintRole, awsSecret(), line)
	}
}

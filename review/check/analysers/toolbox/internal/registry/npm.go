package registry

import (
	"cmp"
	"encoding/base64"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/ini.v1"
)

const (
	publicNPM = "https://registry.npmjs.org"
	npmPrefix = "npm_config_"
)

// npmValue is one of npm's settings, with the variable or the file that set it.
type npmValue struct{ text, setting string }

type npmSettings map[string]npmValue

// npm returns the registry from which npm would install a package.
func (s Settings) npm(project string) (Mirror, error) {
	fromEnvironment := npmEnvironment()
	settings, err := s.readNPMRC(cmp.Or(fromEnvironment["userconfig"].text, inHome(".npmrc")))
	if err != nil {
		return Mirror{}, err
	}
	maps.Copy(settings, fromEnvironment)
	scope, _, _ := strings.Cut(project, "/")
	chosen := cmp.Or(settings[scope+":registry"], settings["registry"], npmValue{text: publicNPM})
	mirror, err := newMirror(chosen.text, chosen.setting)
	if err != nil {
		return Mirror{}, err
	}
	mirror.authorization = cmp.Or(settings.authorization(mirror), mirror.authorization)
	return mirror, nil
}

func npmEnvironment() npmSettings {
	settings := npmSettings{}
	// In this order, a name in lower case comes last and wins.
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		name, text, _ := strings.Cut(variable, "=")
		if key, ok := strings.CutPrefix(strings.ToLower(name), npmPrefix); ok && text != "" {
			settings[key] = npmValue{text: text, setting: name}
		}
	}
	return settings
}

// npmVariable is how an .npmrc names a variable of the environment.
var npmVariable = regexp.MustCompile(`\$\{(\w+)\??\}`)

func expand(text string) string {
	return npmVariable.ReplaceAllStringFunc(text, func(use string) string {
		return os.Getenv(npmVariable.FindStringSubmatch(use)[1])
	})
}

func (s Settings) readNPMRC(path string) (npmSettings, error) {
	file, err := s.read(path, ini.LoadOptions{KeyValueDelimiters: "=", SpaceBeforeInlineComment: true})
	if err != nil {
		return nil, err
	}
	settings := npmSettings{}
	for _, key := range file.Section(ini.DefaultSection).Keys() {
		if text := expand(key.Value()); text != "" {
			settings[strings.ToLower(expand(key.Name()))] = npmValue{text: text, setting: path}
		}
	}
	return settings, nil
}

// authorization returns the credentials that are set for the mirror's address or, failing that, for a folder above it.
func (s npmSettings) authorization(mirror Mirror) string {
	for folder := path.Clean("/" + mirror.base.Path); ; folder = path.Dir(folder) {
		place := strings.ToLower("//" + mirror.base.Host + strings.TrimSuffix(folder, "/"))
		if found := cmp.Or(s.authorizationAt(place+"/:"), s.authorizationAt(place+":")); found != "" || folder == "/" {
			return found
		}
	}
}

// authorizationAt reads the three forms of credentials, whose keys start with prefix.
func (s npmSettings) authorizationAt(prefix string) string {
	if token := s[prefix+"_authtoken"].text; token != "" {
		return "Bearer " + token
	}
	if encoded := s[prefix+"_auth"].text; encoded != "" {
		return "Basic " + encoded
	}
	password, err := base64.StdEncoding.DecodeString(s[prefix+"_password"].text)
	if user := s[prefix+"username"].text; user != "" && err == nil {
		return basic(user, string(password))
	}
	return ""
}

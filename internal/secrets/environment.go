package secrets

import (
	"os"
	"slices"
	"strings"
)

// HeadersVariable contains extra HTTP headers for the model's server, as NAME: VALUE on each line.
const HeadersVariable = "ORANGU_HEADERS"

// variables are those from which orangu takes a key or a token.
var variables = []string{
	"ORANGU_API_KEY", "HF_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
	"GITLAB_TOKEN", "CI_JOB_TOKEN", "GITEA_TOKEN", "FORGEJO_TOKEN",
}

// IsVariable reports whether orangu takes a key or a token from the variable of this name.
func IsVariable(name string) bool { return name == HeadersVariable || slices.Contains(variables, name) }

// FromEnvironment returns the keys and tokens in those environment variables, without placeholder values.
func FromEnvironment() []string {
	var values []string
	for _, name := range variables {
		values = append(values, strings.TrimSpace(os.Getenv(name)))
	}
	for line := range strings.Lines(os.Getenv(HeadersVariable)) {
		_, value, _ := strings.Cut(line, ":")
		values = append(values, InHeader(value)...)
	}
	return slices.DeleteFunc(values, IsPlaceholder)
}

// InHeader returns the secrets in the values of an HTTP header: each value, and what follows a scheme such as "Bearer".
func InHeader(values ...string) (found []string) {
	for _, value := range values {
		value = strings.TrimSpace(value)
		found = append(found, value)
		if _, credential, hasScheme := strings.Cut(value, " "); hasScheme {
			found = append(found, strings.TrimSpace(credential))
		}
	}
	return found
}

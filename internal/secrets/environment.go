package secrets

import (
	"os"
	"slices"
	"strings"
)

// variables are those from which orangu takes a key or a token.
var variables = []string{
	"ORANGU_API_KEY", "HF_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
	"GITLAB_TOKEN", "CI_JOB_TOKEN", "GITEA_TOKEN", "FORGEJO_TOKEN",
}

// IsVariable reports whether orangu takes a key or a token from the variable of this name.
func IsVariable(name string) bool { return slices.Contains(variables, name) }

// FromEnvironment gives the values of those variables.
func FromEnvironment() []string {
	var values []string
	for _, name := range variables {
		values = append(values, strings.TrimSpace(os.Getenv(name)))
	}
	return slices.DeleteFunc(values, IsPlaceholder)
}

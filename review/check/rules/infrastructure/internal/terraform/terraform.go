// Package terraform finds mistakes in Terraform for AWS, Google Cloud and Azure, as HashiCorp's own parser reads it.
//
// It evaluates nothing. Only a literal counts, since a variable may be given any value.
package terraform

import (
	"path"
	"strings"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// Format reads the files of Terraform and OpenTofu.
var Format = &format.Format{Name: "Terraform mistakes", Rules: rules, Matches: matches, Find: find}

func matches(file string, _ []string) bool {
	return path.Ext(file) == ".tf" || path.Ext(file) == ".tofu"
}

// resource is a resource or a data source.
type resource struct {
	value
	kind, name, subject string
}

func find(_, text string) ([]format.Fault, error) {
	body, err := parseFile(text)
	if err != nil {
		return nil, err
	}
	// What is hosted as a website is public on purpose.
	hostsWebsite := strings.Contains(text, "index_document") || strings.Contains(text, "main_page_suffix")
	var faults format.Faults
	for _, block := range body.Blocks {
		if len(block.Labels) != 2 {
			continue
		}
		r := resource{value: value{body: block.Body}, kind: format.Short(block.Labels[0]), name: format.Short(block.Labels[1])}
		r.subject = format.Named("Resource", r.kind+"."+r.name)
		mayBePublic := hostsWebsite || format.HasWord(r.name, "public", "website", "site", "static", "assets", "cdn")
		switch {
		case block.Type == "resource":
			checkFirewall(&faults, r)
			checkSettings(&faults, r, mayBePublic)
			checkGrants(&faults, r, mayBePublic)
			checkJSONPolicies(&faults, r, text, mayBePublic)
		case r.kind == "aws_iam_policy_document":
			checkPolicyDocument(&faults, r, mayBePublic)
		}
	}
	return faults, nil
}

// Package terraform finds mistakes in Terraform for AWS, Google Cloud and Azure, as HashiCorp's own parser reads it.
//
// It evaluates nothing. Only a literal counts, since a variable may be given any value.
package terraform

import (
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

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
	kind, subject string
	// names joins the resource's label with its name, bucket and security_group_id attributes. Words in it, such as
	// "public" or "bastion", suggest what the resource is for.
	names string
}

func resourceOf(block *hclsyntax.Block, fileText string) resource {
	kind, name := format.Short(block.Labels[0]), format.Short(block.Labels[1])
	r := resource{value: value{body: block.Body}, kind: kind, subject: format.Named("Resource", kind+"."+name)}
	names := []string{name}
	for _, attribute := range []string{"name", "bucket", "security_group_id"} {
		// A bucket is often referred to through its aws_s3_bucket_public_access_block. That "public" must not be read
		// as a sign that the bucket is meant to be public.
		source := strings.ReplaceAll(r.get(attribute).source(fileText), "public_access_block", "")
		names = append(names, format.Short(source))
	}
	r.names = strings.Join(names, " ")
	return r
}

func find(_, text string) ([]format.Fault, error) {
	body, err := parseFile(text)
	if err != nil {
		return nil, err
	}
	// A bucket that hosts a website is public on purpose.
	hostsWebsite := strings.Contains(text, "index_document") || strings.Contains(text, "main_page_suffix")
	narrowing := narrowingDocuments(body, text)
	var faults format.Faults
	for _, block := range body.Blocks {
		if len(block.Labels) != 2 {
			continue
		}
		r := resourceOf(block, text)
		mayBePublic := hostsWebsite || format.HasWord(r.names, "public", "website", "site", "static", "assets", "cdn")
		switch {
		case block.Type == "resource":
			checkFirewall(&faults, r)
			checkSettings(&faults, r, mayBePublic)
			checkGrants(&faults, r, mayBePublic)
			if err := checkJSONPolicies(&faults, r, text, mayBePublic); err != nil {
				return nil, err
			}
		case r.kind == "aws_iam_policy_document" && !narrowing["data."+r.kind+"."+block.Labels[1]+".json"]:
			checkPolicyDocument(&faults, r, mayBePublic)
		}
	}
	return faults, nil
}

package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

// statement is a statement of an AWS policy, written either in JSON or in HCL blocks.
type statement struct {
	effect, actions, resources value
	principals                 []value
	hasCondition               bool
	// source is the statement's entire block or object.
	source value
}

// narrowingKinds are the resources whose policies grant nothing, and only narrow what others allow.
var narrowingKinds = []string{"aws_organizations_policy", "aws_vpc_endpoint", "aws_vpc_endpoint_policy"}

// narrowingDocuments returns the source text of the expressions that supply the policies of narrowingKinds resources.
func narrowingDocuments(file *hclsyntax.Body, fileText string) map[string]bool {
	documents := map[string]bool{}
	for _, block := range file.Blocks {
		if len(block.Labels) == 2 && slices.Contains(narrowingKinds, block.Labels[0]) {
			r := value{body: block.Body}
			documents[r.get("policy").source(fileText)] = true
			documents[r.get("content").source(fileText)] = true
		}
	}
	return documents
}

func checkPolicyDocument(faults *format.Faults, r resource, mayBePublic bool) {
	var statements []statement
	for _, block := range r.all("statement") {
		statements = append(statements, statement{
			effect: block.get("effect"), actions: block.get("actions"), resources: block.get("resources"),
			principals: block.all("principals", "identifiers"), hasCondition: len(block.all("condition")) > 0,
			source: block,
		})
	}
	checkPolicy(faults, r, mayBePublic, statements)
}

func checkJSONPolicies(faults *format.Faults, r resource, fileText string, mayBePublic bool) error {
	if slices.Contains(narrowingKinds, r.kind) {
		return nil
	}
	for _, policy := range slices.Concat(r.all("policy"), r.all("assume_role_policy"), r.all("inline_policy", "policy")) {
		decoded, err := decodeJSON(policy, fileText)
		if err != nil {
			return err
		}
		var statements []statement
		for _, object := range decoded.all("Statement") {
			principal := object.get("Principal")
			statements = append(statements, statement{
				effect: object.get("Effect"), actions: object.get("Action"), resources: object.get("Resource"),
				principals: slices.Concat(principal.items(), principal.all("AWS")), hasCondition: object.get("Condition").exists(),
				source: object,
			})
		}
		checkPolicy(faults, r, mayBePublic, statements)
	}
	return nil
}

// decodeJSON returns the object in a call of jsonencode, or in a heredoc.
func decodeJSON(policy value, fileText string) (value, error) {
	switch expression := policy.expression.(type) {
	case *hclsyntax.FunctionCallExpr:
		if expression.Name == "jsonencode" && len(expression.Args) == 1 {
			return value{expression: expression.Args[0]}, nil
		}
	case *hclsyntax.TemplateExpr:
		return parseHeredoc(expression, fileText)
	}
	return value{}, nil
}

// checkPolicy checks each statement. If the policy also has a Deny statement, its findings are minor, since the denial
// overrides what is allowed.
func checkPolicy(faults *format.Faults, r resource, mayBePublic bool, statements []statement) {
	var found format.Faults
	for _, s := range statements {
		checkStatement(&found, r, mayBePublic, s)
	}
	isNarrowed := slices.ContainsFunc(statements, statement.narrows)
	for _, fault := range found {
		faults.AddMeant(fault.Rule, fault.Line, fault.Subject, fault.MayBeMeant || isNarrowed)
	}
}

// narrows reports whether the statement is a Deny that restricts access. The common denial of requests without TLS does
// not count, since it keeps nobody out.
func (s statement) narrows() bool {
	const tlsKey = "aws:SecureTransport"
	isAboutTLS := s.source.get("Condition").get("Bool").get(tlsKey).exists() ||
		slices.ContainsFunc(s.source.all("condition", "variable"), func(key value) bool { return key.has(tlsKey) })
	return s.effect.has("Deny") && !isAboutTLS
}

func checkStatement(faults *format.Faults, r resource, mayBePublic bool, s statement) {
	allows := !s.effect.exists() || s.effect.has("Allow")
	if !allows || s.hasCondition {
		return
	}
	for _, principal := range s.principals {
		if principal.has("*") {
			checkPublicStatement(faults, r, mayBePublic, s.actions, principal.line())
			return
		}
	}
	// In the policy of a key or a bucket, which names principals, "*" means that resource alone.
	if len(s.principals) > 0 || !s.resources.has("*") {
		return
	}
	everything := s.actions.first(func(action string) bool { return action == "*" || action == "*:*" })
	wholeService := s.actions.first(func(action string) bool { return strings.HasSuffix(action, ":*") })
	switch {
	case everything.exists():
		faults.AddMeant(wildcardIAM, everything.line(), r.subject, format.HasWord(r.names, "admin", "admins", "administrator", "boundary", "scp"))
	case wholeService.exists():
		faults.Add(broadIAM, wholeService.line(), r.subject)
	}
}

func checkPublicStatement(faults *format.Faults, r resource, mayBePublic bool, actions value, line int) {
	hasPrefix := func(prefix string) func(string) bool {
		return func(action string) bool { return strings.HasPrefix(action, prefix) }
	}
	switch {
	case format.HasWord(r.names, "endpoint", "vpce"), actions.has("execute-api:Invoke"):
		// A VPC endpoint is reachable only from its own network, and API Gateway has its own authorizer.
	case actions.first(hasPrefix("s3:")).exists():
		doesMore := actions.first(func(action string) bool { return !strings.HasPrefix(action, "s3:Get") && action != "s3:ListBucket" })
		faults.AddMeant(publicBucket, line, r.subject, mayBePublic && !doesMore.exists())
	default:
		// An OpenSearch domain in a VPC, or with users of its own, is usually given such a policy.
		faults.AddMeant(publicPrincipal, line, r.subject, actions.first(hasPrefix("es:")).exists())
	}
}

// checkGrants finds Google Cloud grants to everyone. It allows invoker roles, which are the normal way to publish a
// function or a service.
func checkGrants(faults *format.Faults, r resource, mayBePublic bool) {
	isEveryone := func(member string) bool { return member == "allUsers" || member == "allAuthenticatedUsers" }
	member := firstOf(r.value, isEveryone, "member", "members", "entity")
	switch {
	case !member.exists(), format.HasWord(r.get("role").text(), "invoker"):
	case strings.HasPrefix(r.kind, "google_storage_"):
		onlyReads := r.get("role").has("roles/storage.objectViewer", "roles/storage.legacyObjectReader", "READER")
		faults.AddMeant(publicBucket, member.line(), r.subject, mayBePublic && onlyReads)
	case strings.HasPrefix(r.kind, "google_"):
		faults.AddMeant(publicPrincipal, member.line(), r.subject, mayBePublic || strings.HasPrefix(r.kind, "google_cloud"))
	}
}

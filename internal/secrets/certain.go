package secrets

import (
	"slices"
	"strings"
)

// issuedKinds are the gitleaks rules for keys that start with their issuer's prefix, such as ghp_, and are never meant
// to be public. Matches of unlisted rules are only Possible, so a new gitleaks rule cannot block reviews before we have
// measured it.
var issuedKinds = strings.Fields(`
	1password-service-account-token adobe-client-secret age-secret-key airtable-personnal-access-token
	anthropic-admin-api-key anthropic-api-key artifactory-api-key aws-access-token
	aws-amazon-bedrock-api-key-long-lived azure-ad-client-secret clojars-api-token cloudflare-origin-ca-key
	databricks-api-token
	digitalocean-access-token digitalocean-pat digitalocean-refresh-token doppler-api-token dynatrace-api-token
	easypost-api-token frameio-api-token
	github-app-token github-fine-grained-pat github-oauth github-pat github-refresh-token
	gitlab-cicd-job-token gitlab-deploy-token gitlab-feed-token gitlab-incoming-mail-token
	gitlab-kubernetes-agent-token gitlab-oauth-app-secret gitlab-pat gitlab-pat-routable gitlab-ptt gitlab-rrt
	gitlab-runner-authentication-token gitlab-runner-authentication-token-routable gitlab-scim-token
	grafana-cloud-api-token grafana-service-account-token hashicorp-tf-api-token heroku-api-key-v2
	huggingface-access-token huggingface-organization-api-token linear-api-key notion-api-token npm-access-token
	openai-api-key perplexity-api-key planetscale-api-token planetscale-oauth-token planetscale-password
	postman-api-token prefect-api-token pulumi-api-token pypi-upload-token readme-api-token rubygems-api-token
	sendgrid-api-token sendinblue-api-token sentry-org-token sentry-user-token
	shopify-access-token shopify-custom-access-token shopify-private-app-access-token shopify-shared-secret
	slack-bot-token slack-config-access-token slack-config-refresh-token slack-legacy-bot-token slack-user-token
	slack-webhook-url stripe-access-token vault-batch-token`)

// issuedForms maps rules that also match hashes, base64 or a field access such as s.name to the prefix that real keys
// have. Matches without that prefix are dropped.
var issuedForms = map[string]string{
	"sourcegraph-access-token": "sgp_",
	"square-access-token":      "sq0atp-",
	"vault-service-token":      "hvs.",
}

// placeholderMarks are strings that people type into made-up keys, plus the start of the sample key in GitHub's
// documentation. A random key contains one by chance a few times in ten thousand.
var placeholderMarks = strings.Fields(`
	example sample dummy fake test your placeholder redacted changeme secret token
	xxxxx 000000 111111 aaaaaa 123456 abcdef 16c7e42f292c`)

const (
	shortestIssuedKey  = 20
	leastIssuedEntropy = 3.0
)

func isIssued(kind string) bool {
	return issuedForms[kind] != "" || slices.Contains(issuedKinds, kind)
}

func isCertain(kind, value string) bool {
	// AWS keys with other prefixes expire within hours, and appear in every signed URL.
	isTemporary := kind == "aws-access-token" && !strings.HasPrefix(value, "AKIA")
	if !isIssued(kind) || isTemporary {
		return false
	}
	// The prefix of an age key itself contains the placeholder word "secret".
	lower := strings.TrimPrefix(strings.ToLower(value), "age-secret-")
	isMadeUp := slices.ContainsFunc(placeholderMarks, func(mark string) bool { return strings.Contains(lower, mark) })
	return !isMadeUp && len(value) >= shortestIssuedKey && entropy(value) > leastIssuedEntropy
}

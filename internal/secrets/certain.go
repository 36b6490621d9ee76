package secrets

import (
	"slices"
	"strings"
)

// issuedKinds are the rules for keys that open with their issuer's own mark and are never meant to be public.
// A rule that is not listed is only a guess, so a new release of the library cannot begin to block unmeasured.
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

// issuedForms are rules that also match hashes, base64 or a field of s, each with the opening of the values
// that are keys. Their other matches are dropped.
var issuedForms = map[string]string{
	"sourcegraph-access-token": "sgp_",
	"square-access-token":      "sq0atp-",
	"vault-service-token":      "hvs.",
}

// placeholderMarks are what people type into a key that they make up, and what opens the key in GitHub's
// documentation. A random key holds one by chance a few times in ten thousand.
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
	// The other keys of AWS last for hours, and are in every signed link.
	isTemporary := kind == "aws-access-token" && !strings.HasPrefix(value, "AKIA")
	if !isIssued(kind) || isTemporary {
		return false
	}
	// The mark of one issuer is itself the word "secret".
	lower := strings.TrimPrefix(strings.ToLower(value), "age-secret-")
	isMadeUp := slices.ContainsFunc(placeholderMarks, func(mark string) bool { return strings.Contains(lower, mark) })
	return !isMadeUp && len(value) >= shortestIssuedKey && entropy(value) > leastIssuedEntropy
}

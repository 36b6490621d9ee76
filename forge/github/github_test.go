package github_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/forge/github"
	"github.com/orangu/orangu/internal/testkit/forgetest"
)

// What GitHub has in common with GitLab is tested in the package forge.

func open(t *testing.T) (*github.Project, *forgetest.Forge) {
	t.Helper()
	fake := forgetest.GitHub(t, nil)
	project, err := github.New(forge.Address{
		Platform: forge.GitHub, Project: forgetest.Project, Token: forgetest.Token,
		API: fake.URL + "/api/v3", GraphQL: fake.URL + "/api/graphql",
	})
	if err != nil {
		t.Fatal(err)
	}
	return project, fake
}

func TestNoTokenIsTakenFromTheEnvironment(t *testing.T) {
	t.Setenv("GH_ENTERPRISE_TOKEN", "meant-for-another-host")
	fake := forgetest.GitHub(t, nil)
	if _, err := github.New(forge.Address{Platform: forge.GitHub, API: fake.URL}); err == nil {
		t.Error("an address without a token was opened")
	}
}

func TestSelfIsNamedAsOnItsComments(t *testing.T) {
	tests := []struct{ name, route, answer, want string }{
		{"a person", "/user", `{"id":9,"login":"someone"}`, "someone"},
		{"an app", "/graphql", `{"data":{"viewer":{"login":"reviewer"}}}`, "reviewer[bot]"},
		{"an app that says so", "/graphql", `{"data":{"viewer":{"login":"reviewer[bot]"}}}`, "reviewer[bot]"},
		{"the workflow", "/graphql", `{"errors":[{"type":"FORBIDDEN"}]}`, "github-actions[bot]"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			project, fake := open(t)
			fake.Answer(test.route, test.answer)
			if self, err := project.Self(t.Context()); err != nil || self.Name != test.want {
				t.Errorf("got %+v, %v; want %s", self, err, test.want)
			}
			fake.Calls = 0
			if _, err := project.Self(t.Context()); err != nil || fake.Calls > 0 {
				t.Errorf("asking again took %d calls, %v", fake.Calls, err)
			}
		})
	}
}

func TestOnlyWritersAndAdminsCanWrite(t *testing.T) {
	project, fake := open(t)
	for permission, want := range map[string]bool{"admin": true, "write": true, "read": false, "none": false} {
		fake.Answer("/permission", fmt.Sprintf(`{"permission":%q}`, permission))
		if got, err := project.CanWrite(t.Context(), forge.User{Name: "someone"}); got != want || err != nil {
			t.Errorf("%s: got %v, %v", permission, got, err)
		}
	}
}

func TestOnlySuccessIsAGreenStatus(t *testing.T) {
	project, fake := open(t)
	states := map[forge.Outcome]string{
		forge.Success: "success", forge.Failure: "failure", forge.Incomplete: "error", forge.Outage: "error",
	}
	for outcome, want := range states {
		err := project.SetStatus(t.Context(), forge.Status{Outcome: outcome, Commit: "abc"})
		if got := fake.Statuses["abc"]; got != want || err != nil {
			t.Errorf("outcome %d: got %q, %v; want %q", outcome, got, err, want)
		}
	}
}

func TestResolveLooksThroughAllPagesAndSkipsWhatIsResolved(t *testing.T) {
	project, fake := open(t)
	for range 130 {
		fake.Add(forgetest.Comment{Author: fake.Self, Path: "a.go"})
	}
	fake.Comments[0].Resolved = true
	threads := []forge.Thread{{Comments: []forge.Comment{{ID: 1}}}, {Comments: []forge.Comment{{ID: 130}}}}
	err := project.Resolve(t.Context(), forgetest.Request, threads)
	if err != nil || fake.Writes != 1 || !fake.Comments[129].Resolved {
		t.Errorf("%d writes, %v", fake.Writes, err)
	}
}

func TestAGraphQLErrorIsARefusalWithoutTheToken(t *testing.T) {
	project, fake := open(t)
	codes := map[string]int{
		"FORBIDDEN": http.StatusForbidden, "NOT_FOUND": http.StatusNotFound,
		"RATE_LIMITED": http.StatusTooManyRequests, "OTHER": http.StatusBadRequest,
	}
	for kind, code := range codes {
		fake.Answer("/graphql", fmt.Sprintf(`{"errors":[{"type":%q,"message":%q}]}`, kind, forgetest.Token))
		_, err := project.OpenRequests(t.Context())
		if !forge.HasStatus(err, code) || strings.Contains(err.Error(), forgetest.Token) {
			t.Errorf("%s: got %v, want status %d", kind, err, code)
		}
	}
	fake.Answer("/graphql", `{"data":{"repository":null}}`)
	if _, err := project.OpenRequests(t.Context()); err == nil {
		t.Error("an answer without a list was taken for an empty one")
	}
}

func TestReviewersStances(t *testing.T) {
	project, fake := open(t)
	fake.Answer("/graphql", `{"data":{"repository":{"pullRequests":{"nodes":[{"author":null,
		"reviewRequests":{"nodes":[{"requestedReviewer":{"login":"again"}},{"requestedReviewer":{}}]},
		"latestReviews":{"nodes":[
			{"author":{"login":"again"},"state":"APPROVED"},
			{"author":{"login":"against"},"state":"CHANGES_REQUESTED"},
			{"author":null,"state":"COMMENTED"}]}}]}}}}`)
	requests, err := project.OpenRequests(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := []forge.Reviewer{
		{Name: "again", Stance: forge.Undecided},
		{Name: "a team", Stance: forge.Undecided},
		{Name: "against", Stance: forge.ChangesRequested},
		{Name: "ghost", Stance: forge.Undecided},
	}
	if got := requests[0]; !slices.Equal(got.Reviewers, want) || got.Author != "ghost" {
		t.Errorf("by %s with reviewers %v, want %v", got.Author, got.Reviewers, want)
	}
}

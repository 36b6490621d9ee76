package forgetest_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/orangu/orangu/internal/testkit/forgetest"
	"github.com/orangu/orangu/internal/testkit/gittest"
)

// A fake that took everything would let every test of publishing pass. These tests check that each still refuses.

func post(t *testing.T, address, token, body string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "token "+token)
	request.Header.Set("Private-Token", token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

// withRequest starts a fake whose pull request adds a second line to a.go.
func withRequest(t *testing.T, start func(testing.TB, *gittest.Repo) *forgetest.Forge) *forgetest.Forge {
	t.Helper()
	origin := gittest.New(t)
	fake := start(t, origin)
	fake.Base = origin.Commit(gittest.Files{"a.go": "one\n"})
	fake.Head = origin.Commit(gittest.Files{"a.go": "one\ntwo\n"})
	return fake
}

func TestGitHubRefusesWhatGitHubDoes(t *testing.T) {
	fake := withRequest(t, forgetest.GitHub)
	review := func(token string, line int) int {
		body := fmt.Sprintf(`{"commit_id":%q,"comments":[{"path":"a.go","body":"x","side":"RIGHT","line":2},`+
			`{"path":"a.go","body":"x","side":"RIGHT","line":%d}]}`, fake.Head, line)
		return post(t, fake.URL+"/api/v3/repos/team/app/pulls/7/reviews", token, body)
	}
	if code := review("wrong", 1); code != http.StatusUnauthorized {
		t.Errorf("a wrong token gets %d", code)
	}
	if code := review(forgetest.Token, 3); code != http.StatusUnprocessableEntity || len(fake.Comments) > 0 {
		t.Errorf("a line outside the diff gets %d, and leaves %d comments", code, len(fake.Comments))
	}
	if code := review(forgetest.Token, 1); code != http.StatusOK || len(fake.Own(true)) != 2 {
		t.Errorf("lines in the diff get %d, and leave %d comments", code, len(fake.Comments))
	}
	fake.ReadOnly = true
	if code := review(forgetest.Token, 1); code != http.StatusForbidden {
		t.Errorf("a read-only token gets %d", code)
	}
}

func TestGitLabWantsBothNumbersOfAnUnchangedLineOnly(t *testing.T) {
	fake := withRequest(t, forgetest.GitLab)
	tests := map[string]int{
		`"new_line":2`:              http.StatusOK,
		`"new_line":1,"old_line":1`: http.StatusOK,
		`"new_line":1`:              http.StatusBadRequest,
		`"new_line":2,"old_line":2`: http.StatusBadRequest,
		`"new_line":3`:              http.StatusBadRequest,
	}
	for lines, want := range tests {
		body := fmt.Sprintf(`{"body":"x","position":{"position_type":"text","new_path":"a.go","old_path":"a.go",`+
			`"base_sha":%q,"start_sha":%[1]q,"head_sha":%q,%s}}`, fake.Base, fake.Head, lines)
		code := post(t, fake.URL+"/api/v4/projects/5/merge_requests/7/discussions", forgetest.Token, body)
		if code != want {
			t.Errorf("%s gets %d, want %d", lines, code, want)
		}
	}
}

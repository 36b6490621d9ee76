package secrets

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// History looks for a secret that one commit of a branch adds and a later one removes. The diff does not show it, but
// anyone who can fetch the branch can read it. Its findings are minor, because no further commit could clear them.
var History = check.Checker{
	Name:    "secret-history",
	Version: 1,
	Change:  findInHistory,
	Judges:  func(change.Entry, []string) []check.Ability { return nil },
	Rules:   []check.Rule{formerSecret},
}

var formerSecret = check.Rule{
	ID: "secret-in-history", Category: change.Security, Severity: review.Minor, CWE: 798,
	Message: "The file no longer contains the secret, but the branch's history does. Revoke it, and squash or rewrite the commits.",
}

// maxHistoryBytes limits how much of the earlier versions is read, since a long branch may have many versions of a
// large file.
const maxHistoryBytes = 64 << 20

func findInHistory(ctx context.Context, reviewed *check.Change) (check.Result, error) {
	if reviewed.Commits == nil || reviewed.Files == nil {
		return check.NotApplicable(), nil
	}
	search := historySearch{source: reviewed.Source, settled: map[string]map[string]bool{}}
	err := search.run(ctx, reviewed)
	switch {
	case err != nil:
		// History may be missing in a shallow or partial clone. That must not make the review incomplete, since these
		// findings never block.
		gap := check.Coverage{Unavailable: fmt.Sprintf("Not all of the branch's commits were searched for secrets: %v.", err)}
		return check.Result{Claims: search.claims, Coverage: []check.Coverage{gap}}, nil
	case search.bytesRead == 0:
		return check.NotApplicable(), nil
	}
	return check.Finished(search.claims...), nil
}

type historySearch struct {
	source change.Source
	// settled contains, by path, the secret values not to report: those still in the final file, and those already
	// reported.
	settled   map[string]map[string]bool
	bytesRead int
	claims    []check.Claim
}

func (s *historySearch) run(ctx context.Context, reviewed *check.Change) error {
	commits, err := reviewed.Commits(ctx)
	if err != nil || len(commits) == 0 {
		return err
	}
	final, err := reviewed.Files(ctx)
	if err != nil {
		return err
	}
	isSelected := func(path string) bool {
		covers := func(named string) bool {
			return named == "." || strings.HasPrefix(path+"/", strings.TrimSuffix(named, "/")+"/")
		}
		return len(reviewed.Scope.Paths) == 0 || slices.ContainsFunc(reviewed.Scope.Paths, covers)
	}
	for _, commit := range commits {
		for _, entry := range commit.Entries {
			last := final[entry.New.Path]
			if !entry.New.Exists() || entry.New.ID == last.ID || !isSelected(entry.New.Path) {
				continue
			}
			if s.bytesRead > maxHistoryBytes {
				return fmt.Errorf("they hold over %d MiB", maxHistoryBytes>>20)
			}
			if err := s.searchVersion(commit.ID, entry, last); err != nil {
				return err
			}
		}
	}
	return nil
}

// searchVersion reports the secrets that a commit added to a file and that the file's final version lacks.
func (s *historySearch) searchVersion(commit string, entry change.Entry, last change.Side) error {
	before, after, err := s.source.Load(entry)
	if err != nil {
		return err
	}
	s.bytesRead += len(after.Data)
	path, text := entry.New.Path, change.Decode(after.Data)
	if strings.Contains(text, "\x00") {
		return nil
	}
	found := slices.DeleteFunc(secrets.Find(path, text), func(secret secrets.Secret) bool { return !blocks(secret, path) })
	if len(found) == 0 {
		return nil
	}
	if s.settled[path] == nil {
		_, final, err := s.source.Load(change.Entry{New: last})
		if err != nil {
			return err
		}
		s.settled[path] = valuesIn(path, final)
	}
	inherited := valuesIn(path, before)
	line, counted := 1, 0
	for _, secret := range found {
		extent := secret.Extent()
		line, counted = line+strings.Count(text[counted:extent.Start], "\n"), extent.Start
		value := valueOf(secret, text)
		if inherited[value] || s.settled[path][value] {
			continue
		}
		s.settled[path][value] = true
		claim := formerSecret.At(0, 0)
		claim.Path = path
		claim.Message = fmt.Sprintf("Found %s in commit %.10s, at line %d. %s", secret.Kind, commit, line, claim.Message)
		s.claims = append(s.claims, claim)
	}
	return nil
}

func valuesIn(path string, content change.Content) map[string]bool {
	values := map[string]bool{}
	text := change.Decode(content.Data)
	for _, secret := range secrets.Find(path, text) {
		values[valueOf(secret, text)] = true
	}
	return values
}

// valueOf joins the parts of a secret without the text between its lines, so that reindenting a key does not make it a
// new value.
func valueOf(secret secrets.Secret, text string) string {
	var value strings.Builder
	for _, span := range secret.Spans {
		value.WriteString(text[span.Start:span.End])
	}
	return value.String()
}

// Package secrets reports keys, tokens and passwords on added lines.
//
// A token in its issuer's format blocks in any file, since a test is a common place to leave a live one. A private key
// blocks except in tests and examples, because anyone can generate one and TLS tests need them. A password with letters
// and digits blocks in the product's source code. A guess is a minor finding, and a plain word is masked without a
// finding.
package secrets

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

// Checker reads lock files too, where the address of a private registry may carry a token,
// and documents that a review of only some categories would skip.
var Checker = check.Checker{
	Name:      "secrets",
	Version:   2,
	File:      findSecrets,
	Judges:    judges,
	Rules:     []check.Rule{certainSecret, possibleSecret},
	AlsoReads: []change.Skip{change.SkipLockFile, change.SkipCategory},
}

var (
	certainSecret = check.Rule{
		ID: "secret", Category: change.Security, Severity: review.Critical, CWE: 798,
		Message: "A secret is written into the file. Revoke it, and read the new one from the environment or a vault.",
	}
	possibleSecret = check.Rule{
		ID: "possible-secret", Category: change.Security, Severity: review.Minor, CWE: 798,
		Message: "This may be a secret. If it is a real credential, revoke it and keep the new one elsewhere.",
	}
)

func judges(entry change.Entry, _ []string) []check.Ability {
	if !entry.New.Exists() {
		return nil
	}
	return []check.Ability{certainSecret.Ability("secrets"), possibleSecret.Ability("secrets")}
}

func findSecrets(_ context.Context, file *check.File) (check.Result, error) {
	diff := file.Diff
	// starts contains the offset of each line, followed by the offset of the end of the text.
	starts := make([]int, len(diff.Lines)+1)
	for i, line := range diff.Lines {
		starts[i+1] = starts[i] + len(line) + 1
	}
	lineAt := func(offset int) int { return sort.SearchInts(starts, offset+1) }
	var added []secrets.Span
	for _, line := range diff.Added() {
		added = append(added, secrets.Span{Start: starts[line-1], End: starts[line]})
	}

	var claims []check.Claim
	for _, secret := range secrets.Find(diff.Entry.Path(), strings.Join(diff.Lines, "\n")) {
		if secret.Certainty == secrets.Doubtful || !secret.Extent().Overlaps(added) {
			continue
		}
		rule := possibleSecret
		if blocks(secret, diff.Entry.Path()) {
			rule = certainSecret
		}
		extent := secret.Extent()
		claim := rule.At(lineAt(extent.Start), lineAt(extent.End-1))
		claim.Message = fmt.Sprintf("Found %s. %s", secret.Kind, claim.Message)
		claims = append(claims, claim)
	}
	// Two secrets of one kind on one line would look like a duplicate finding, so keep only one.
	isRepeat := func(a, b check.Claim) bool { return a.Stated() == b.Stated() }
	return check.Finished(slices.CompactFunc(claims, isRepeat)...), nil
}

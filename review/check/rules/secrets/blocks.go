package secrets

import (
	"regexp"

	"github.com/orangu/orangu/internal/secrets"
	"github.com/orangu/orangu/internal/testpath"
)

// dummyData matches files that define dummy accounts for development: stories, seeds, factories, the support files of
// browser tests, and a developer's local settings.
var dummyData = regexp.MustCompile(`(?i)` +
	`(^|/)(\.storybook|stories|seeds?|seeders|factories|cypress|playwright|demos?|docs?|benchmarks?)/` +
	`|[./_-](stories|story|factories|seeds?)\.\w+$|(^|/)(seed[^/]*|factories\.\w+)$|seeder\.\w+$` +
	`|(^|/)(settings|config|environments)[/._-](local|dev|development|ci)\.\w+$|(^|/)(local|dev)_settings\.\w+$`)

// blocks reports whether a secret found in this file is certain enough to fail a review.
func blocks(secret secrets.Secret, file string) bool {
	isSample := testpath.IsTest(file) || testpath.IsExample(file)
	switch secret.Certainty {
	case secrets.Certain:
		return secret.Kind != secrets.PrivateKey || !isSample
	case secrets.Likely:
		// Only source code counts: settings and documents are full of passwords for a developer's local database.
		return secrets.IsSource(file) && !isSample && !dummyData.MatchString(file)
	default:
		return false
	}
}

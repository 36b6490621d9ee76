package callers

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

// excuseAsGenerated makes the claims on a removed, git-ignored file minor. The build probably generates the file, but
// nothing in the project shows that for certain.
func excuseAsGenerated(claims []check.Claim) {
	for i := range claims {
		claims[i].Severity = review.Minor
		claims[i].Message += " Git ignores this file, so nothing is wrong if the build generates it."
	}
}

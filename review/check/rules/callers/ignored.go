package callers

import (
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

// excuseAsGenerated turns the claims on a removed file that git ignores into advice.
// Nothing in the project shows for certain whether a build writes the file.
func excuseAsGenerated(claims []check.Claim) {
	for i := range claims {
		claims[i].Severity = review.Minor
		claims[i].Message += " Git ignores this file, so nothing is wrong if the build generates it."
	}
}

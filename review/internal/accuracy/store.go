// Package accuracy keeps what `orangu eval` has learned about reviewers, in the user's folder:
// how well each did (measurement.go), and the calibrations of the repair pass (calibration.go).
package accuracy

import (
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/internal/warn"
)

// Store contains a user's measurements and calibrations.
type Store struct {
	home store.Home
	warn warn.Func
	// capIsSet says that the user has set review_max_tokens, so its default is irrelevant.
	capIsSet bool
}

// Open returns the store in the user's orangu folder.
func Open(settings config.Settings) Store {
	return Store{home: store.Home(settings.Home), warn: settings.Warn, capIsSet: settings.File.MaxTokens != nil}
}

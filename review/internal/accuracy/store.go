// Package accuracy keeps what `orangu eval` has learned about reviewers, in the user's folder:
// how well each did (measurement.go), and the calibrations of the repair pass (calibration.go).
package accuracy

import (
	"github.com/orangu/orangu/internal/store"
	"github.com/orangu/orangu/review/config"
	"github.com/orangu/orangu/review/internal/warn"
)

// Store holds a user's measurements and calibrations.
type Store struct {
	home store.Home
	warn warn.Func
	// capIsSet says that the user has set review_max_tokens, so that its default has no bearing.
	capIsSet bool
}

// Open gives the store of the user whose settings these are.
func Open(settings config.Settings) Store {
	return Store{home: store.Home(settings.Home), warn: settings.Warn, capIsSet: settings.File.MaxTokens != nil}
}

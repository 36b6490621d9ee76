package workspace

import (
	"errors"
	"io/fs"

	"github.com/orangu/orangu/internal/schedule"
	"github.com/orangu/orangu/review/config"
)

// SchedulePath is the user's crontab.
func (w *Workspace) SchedulePath() string { return w.Home.Path("schedule") }

// Schedule reads the user's crontab as it is now.
func (w *Workspace) Schedule() (jobs []schedule.Job, bad []schedule.BadLine, err error) {
	text, err := readText(w.SchedulePath(), config.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	jobs, bad = schedule.Parse(text)
	return jobs, bad, err
}

package schedule

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// claimLifetime is how long claims are kept. A claim is a file that shows that an instance has taken one run of a job.
// An instance that wakes after longer than this skips the older minutes, since it cannot tell whether they were run.
const claimLifetime = 7 * 24 * time.Hour

// Clock tracks how far one running orangu has checked for due jobs.
type Clock struct {
	// Dir contains the claims, and is shared by all instances.
	Dir string
	// Checked is the last moment checked. It starts as the instance's start time.
	Checked time.Time
}

// Next claims the earliest due run that no other instance has taken. Runs are claimed one at a time, so an instance
// that exits does not take waiting runs with it.
func (c *Clock) Next(jobs []Job, now time.Time) (job Job, due bool, err error) {
	if c.Checked.Before(now.Add(-claimLifetime)) {
		c.Checked = now.Add(-claimLifetime)
	}
	first := c.Checked.Truncate(time.Minute).Add(time.Minute)
	for minute := first; !minute.After(now); minute = minute.Add(time.Minute) {
		for _, job := range jobs {
			if !job.Next(minute.Add(-time.Second)).Equal(minute) {
				continue
			}
			claimed, err := c.claim(job, minute)
			if claimed {
				// Checked stays, since another job may be due in the same minute.
				return job, true, nil
			}
			if err != nil {
				c.Checked = minute
				at := minute.UTC().Format("15:04")
				return job, false, fmt.Errorf("the scheduled jobs of %s UTC were not run: %w", at, err)
			}
		}
		c.Checked = minute
	}
	return job, false, nil
}

// claim creates the file for one run, which only one instance can do, and reports whether this instance created it.
func (c *Clock) claim(job Job, minute time.Time) (bool, error) {
	day := filepath.Join(c.Dir, minute.UTC().Format(time.DateOnly))
	if err := os.MkdirAll(day, 0o700); err != nil {
		return false, err
	}
	days, _ := os.ReadDir(c.Dir) // pruning is best effort
	for _, old := range days {
		if old.Name() < minute.Add(-claimLifetime).UTC().Format(time.DateOnly) {
			_ = os.RemoveAll(filepath.Join(c.Dir, old.Name()))
		}
	}
	name := fmt.Sprintf("%s-%.8x", minute.UTC().Format("1504"), sha256.Sum256([]byte(job.Times+" "+job.Command)))
	file, err := os.OpenFile(filepath.Join(day, name), os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, file.Close()
}

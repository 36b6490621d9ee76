// Package schedule reads the user's crontab, and hands each due job to exactly one running orangu.
//
// [Read] and [Parse] return a [Job] for each line. Each instance has a [Clock], which claims a due run by creating a
// file in a folder that all instances share. Running the job is left to the caller.
package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Job is one line of the file. Its times are UTC.
type Job struct {
	// Times is the five fields, and Command all that follows them.
	Times, Command string
	when           cron.Schedule
}

// BadLine is a line that is not a valid job.
type BadLine struct {
	Number int
	Err    error
}

func (b BadLine) String() string { return fmt.Sprintf("line %d: %v", b.Number, b.Err) }

var (
	jobLine   = regexp.MustCompile(`^((?:\S+\s+){5})(\S.*)$`)
	toSeven   = regexp.MustCompile(`^(?:([0-7])-)?7(?:/([1-9]\d*))?$`)
	chainPart = regexp.MustCompile(`"[^"]*"|\s'[^']*'|&&`)
)

// Parse reads a crontab's text. An invalid line is returned in bad, and does not affect the other lines.
func Parse(text string) (jobs []Job, bad []BadLine) {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line = strings.TrimSpace(strings.ReplaceAll(line, "\u00a0", " "))
		if line == "" || line[0] == '#' {
			continue
		}
		if job, err := parseJob(line); err != nil {
			bad = append(bad, BadLine{i + 1, err})
		} else {
			jobs = append(jobs, job)
		}
	}
	return jobs, bad
}

func parseJob(line string) (job Job, err error) {
	parts := jobLine.FindStringSubmatch(line)
	// The cron library would accept "TZ=..." and "@daily", which are not time fields.
	if parts == nil || strings.ContainsAny(parts[1], "=@") {
		return job, errors.New("it needs five time fields and a command, as in `0 6 * * 1-5 /export pr`")
	}
	fields := strings.Fields(parts[1])
	job.Times, job.Command = strings.Join(fields, " "), parts[2]
	fields[4] = sundayAsZero(fields[4])
	job.when, err = cron.ParseStandard("CRON_TZ=UTC " + strings.Join(fields, " "))
	if err != nil {
		return job, fmt.Errorf("%q are not five time fields: %w", job.Times, err)
	}
	if job.Next(time.Now()).IsZero() {
		return job, fmt.Errorf("%q never comes", job.Times)
	}
	if slices.Contains(job.Chain(), "") {
		return job, errors.New("&& needs a command on each side")
	}
	return job, nil
}

// sundayAsZero rewrites day 7, which the library does not know.
func sundayAsZero(days string) string {
	var rewritten []string
	for part := range strings.SplitSeq(days, ",") {
		match := toSeven.FindStringSubmatch(part)
		if match == nil {
			rewritten = append(rewritten, part)
			continue
		}
		first, step := 7, 1
		if match[1] != "" {
			first, _ = strconv.Atoi(match[1]) // the pattern admits only a digit
		}
		if match[2] != "" {
			step, _ = strconv.Atoi(match[2]) // on overflow, Atoi returns the largest int
			step = min(step, 8)              // so that day += step cannot overflow
		}
		for day := first; day <= 7; day += step {
			rewritten = append(rewritten, strconv.Itoa(day%7))
		}
	}
	return strings.Join(rewritten, ",")
}

// Next is the job's first time after a moment.
func (j Job) Next(after time.Time) time.Time { return j.when.Next(after).UTC() }

// Chain splits the command at each && that is outside quotes.
func (j Job) Chain() (commands []string) {
	start := 0
	for _, at := range chainPart.FindAllStringIndex(j.Command, -1) {
		if j.Command[at[0]] == '&' {
			commands = append(commands, strings.TrimSpace(j.Command[start:at[0]]))
			start = at[1]
		}
	}
	return append(commands, strings.TrimSpace(j.Command[start:]))
}

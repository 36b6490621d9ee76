// Package schedule reads the user's crontab, and hands each due job to exactly one running orangu.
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

// BadLine is a line that is no job.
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

// Parse reads the file. A bad line costs only itself.
func Parse(text string) (jobs []Job, bad []BadLine) {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		if line = strings.TrimSpace(strings.ReplaceAll(line, "\u00a0", " ")); line == "" || line[0] == '#' {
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
	if parts == nil || strings.ContainsAny(parts[1], "=@") {
		return job, errors.New("it needs five time fields and a command, as in `0 6 * * 1-5 /export pr`")
	}
	fields := strings.Fields(parts[1])
	job.Times, job.Command = strings.Join(fields, " "), parts[2]
	if job.when, err = cron.ParseStandard("CRON_TZ=UTC " + strings.Join(fields[:4], " ") + " " + sundayAsZero(fields[4])); err != nil {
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
		step, _ := strconv.Atoi(match[2]) // with none, it is 1
		for day := int((match[1] + "7")[0] - '0'); day <= 7; day += min(max(step, 1), 8) {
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
			commands, start = append(commands, strings.TrimSpace(j.Command[start:at[0]])), at[1]
		}
	}
	return append(commands, strings.TrimSpace(j.Command[start:]))
}

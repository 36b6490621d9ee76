package schedule_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/cmd/orangu/internal/schedule"
)

var thursday = time.Date(2026, 12, 31, 12, 0, 30, 0, time.FixedZone("east", 3600))

func TestLines(t *testing.T) {
	for line, want := range map[string]string{
		"0 * * * * /export pr":                  `Thu 12:00 ["/export pr"]`,
		"30\t6 * * 7  a&&b \"c && d\" && e\r\n": `Sun 06:30 ["a" "b \"c && d\"" "e"]`,
		"0 0 * * 5-7/2 x":                       `Fri 00:00 ["x"]`,
		"0 8-18/2 15 * 6 x":                     `Sat 08:00 ["x"]`,
		"# only\n\n61 * * * * x":                `line 3: "61 * * * *" are not`,
		"* * * * /export":                       "line 1: it needs five",
		"TZ=x * * * * y":                        "line 1: it needs five",
		"0 0 30 2 * x":                          `line 1: "0 0 30 2 *" never comes`,
		"* * * * * x &&":                        "line 1: && needs",
	} {
		jobs, bad := schedule.Parse(line)
		got := fmt.Sprint(bad)
		if len(jobs) > 0 {
			got = fmt.Sprintf("%s %q", jobs[0].Next(thursday).Format("Mon 15:04"), jobs[0].Chain())
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %s", line, got)
		}
	}
}

func TestEveryLineIsAJobOrNamed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.StringMatching(`([*0-9][-*/,0-9]{0,3} ){3,6}[a-z&" ]{0,8}`).Draw(t, "line")
		if jobs, bad := schedule.Parse(line); len(jobs)+len(bad) != 1 {
			t.Fatal(jobs, bad)
		}
	})
}

func TestEachMinuteRunsOnceAmongInstances(t *testing.T) {
	jobs, _ := schedule.Parse("* * * * * every\n*/5 * * * * fifth")
	parent := t
	rapid.Check(t, func(t *rapid.T) {
		dir, now := parent.TempDir(), thursday
		clocks := []*schedule.Clock{{Dir: dir, Checked: now}, {Dir: dir, Checked: now}}
		var ran []string
		take := func(clock *schedule.Clock) bool {
			job, due, err := clock.Next(jobs, now)
			if err != nil {
				t.Fatal(err)
			}
			if due {
				ran = append(ran, job.Command)
			}
			return due
		}
		for _, busy := range rapid.SliceOfN(rapid.IntRange(0, 200), 0, 8).Draw(t, "seconds") {
			now = now.Add(time.Duration(busy) * time.Second)
			take(clocks[busy%2])
		}
		for more := true; more; {
			more = take(clocks[0]) || take(clocks[1])
		}
		minutes := int(now.Sub(thursday.Truncate(time.Minute)).Minutes())
		slices.Sort(ran)
		if strings.Join(ran, "") != strings.Repeat("every", minutes)+strings.Repeat("fifth", minutes/5) {
			t.Fatalf("%d minutes ran %v", minutes, ran)
		}
	})
}

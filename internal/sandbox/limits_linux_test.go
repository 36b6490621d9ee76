package sandbox_test

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/orangu/orangu/internal/sandbox"
	"github.com/orangu/orangu/internal/sandbox/sandboxtest"
)

func TestJobIsStoppedAtItsLimits(t *testing.T) {
	// In the scripts, $1 is the test program. Those that go over a limit wait to be stopped, unless they show that
	// the limit applies even for a job that ends at once.
	const mebibytes = `for i in 1 2 3 4 5 6 7 8; do head -c 1048576 /dev/zero >"$d/$i"; done`
	disk := sandbox.Limits{Disk: 4 << 20}
	tests := []struct {
		name, script string
		limits       sandbox.Limits
		want         sandbox.Limit
	}{
		{"time", `trap '' TERM; sleep 20`, sandbox.Limits{Time: 300 * time.Millisecond}, sandbox.Time},
		{"time, when suspended", `(sleep 20; kill -CONT $$) & kill -STOP $$`, sandbox.Limits{Time: 300 * time.Millisecond}, sandbox.Time},
		{"memory of one process", `"$1" attempt "hold memory" "150 20"`, sandbox.Limits{Memory: 100 << 20}, sandbox.Memory},
		{"memory of all processes", `for i in 1 2 3 4; do (setsid "$1" attempt "hold memory" "40 20" &); done; sleep 20`, sandbox.Limits{Memory: 100 << 20}, sandbox.Memory},
		{"memory within the limit", `"$1" attempt "hold memory" "40 1"`, sandbox.Limits{Memory: 100 << 20}, ""},
		{"processes", `f() { if [ $1 -gt 0 ]; then f $(($1-1)) & f $(($1-1)) & fi; sleep 20; }; f 5`, sandbox.Limits{Processes: 10}, sandbox.Processes},
		{"orphans", `for i in $(seq 30); do (setsid sleep 20 &); done; sleep 20`, sandbox.Limits{Processes: 10}, sandbox.Processes},
		{"threads", `"$1" attempt "hold threads" 1100`, sandbox.Limits{Processes: 10}, sandbox.Processes},
		{"processes within the limit", `sleep 0.3 & sleep 0.3 & wait`, sandbox.Limits{Processes: 3}, ""},
		{"many processes in turn", `for i in $(seq 100); do (true &) | cat; done`, sandbox.Limits{Processes: 50}, ""},
		{"one large file", `head -c 16777216 /dev/zero >file; exit 0`, disk, sandbox.Disk},
		{"files in Write", `d=.; ` + mebibytes + `; sleep 20`, disk, sandbox.Disk},
		{"files in TMPDIR, ending at once", `d=$TMPDIR; ` + mebibytes, disk, sandbox.Disk},
		{"files in /dev/shm", `d=/dev/shm; ` + mebibytes + `; sleep 20`, disk, sandbox.Disk},
		{"files in a closed folder", `d=closed; mkdir -m 300 $d; ` + mebibytes, disk, sandbox.Disk},
		{"files in deep folders", `d=$(printf 'a/%.0s' $(seq 200)); mkdir -p $d; ` + mebibytes, disk, sandbox.Disk},
		{"empty files", `seq 1500 | xargs touch; sleep 20`, disk, sandbox.Disk},
		{"deleted files", `"$1" attempt "hold deleted files" disk`, disk, sandbox.Disk},
		{"files in memory", `"$1" attempt "hold deleted files" memory`, disk, sandbox.Disk},
		{"disk within the limit", `head -c 3145728 /dev/zero >file; ln file again; sleep 0.2`, disk, ""},
		{"output", `head -c 16777216 /dev/zero; sleep 20`, sandbox.Limits{Output: 1000}, sandbox.Output},
		{"both outputs, ending at once", `head -c 600 /dev/zero; head -c 401 /dev/zero >&2`, sandbox.Limits{Output: 1000}, sandbox.Output},
		{"output within the limit", `head -c 1000 /dev/zero`, sandbox.Limits{Output: 1000}, ""},
	}
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				job := attemptJob(t, "", "")
				job.Args = shell(test.script, testProgram(t))
				job.Limits = test.limits
				began := time.Now()
				result, output := run(t, box, job)
				if result.Stopped != test.want || (result.Status == 0) != (test.want == "") {
					t.Errorf("got %+v, want %q: %.200s", result, test.want, output)
				}
				if time.Since(began) >= lifetime {
					t.Error("the job ran to its end")
				}
				if test.limits.Output > 0 && int64(len(output)) != test.limits.Output {
					t.Errorf("%d bytes were passed on", len(output))
				}
			})
		}
	})
}

func TestFilesFromBeforeTheJobDoNotCount(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		work := filepath.Dir(writeFile(t, filepath.Join(t.TempDir(), "large"), strings.Repeat("x", 2<<20)))
		time.Sleep(50 * time.Millisecond) // file times advance in ticks of about 10 ms
		succeed(t, box, sandbox.Job{Args: shell("cat large >/dev/null; sleep 0.1"), Dir: work, Write: []string{work}, Limits: sandbox.Limits{Disk: 1 << 20}})
	})
}

// daemon returns a script that leaves a process behind, in a session of its own and with no parent, and prints its ID
// once it runs. The mark is in the command line of every shell of the script.
func daemon() (script, mark string) {
	mark = rand.Text()
	return fmt.Sprintf(`(setsid sh -c 'trap "" TERM HUP; echo $$; exec >&-; sleep 20; : %s' 2>&- &) | head -n 1`, mark), mark
}

// awaitEnd waits until no process has the mark and the temporary folder is empty. It gives up before the process
// would have ended by itself.
func awaitEnd(t *testing.T, mark, temp string) {
	t.Helper()
	for deadline := time.Now().Add(lifetime * 3 / 4); ; time.Sleep(10 * time.Millisecond) {
		left, err := os.ReadDir(temp)
		check(t, err)
		if len(left) == 0 && !isRunning(t, mark) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the job is still running, or has left %v", left)
		}
	}
}

// isRunning reports whether any process has the mark in its command line.
func isRunning(t *testing.T, mark string) bool {
	t.Helper()
	files, err := filepath.Glob("/proc/[0-9]*/cmdline")
	check(t, err)
	for _, file := range files {
		if line, err := os.ReadFile(file); err == nil && strings.Contains(string(line), mark) {
			return true
		}
	}
	return false
}

func TestDaemonEndsWithTheJob(t *testing.T) {
	script, mark := daemon()
	printed, err := unconfined(sandbox.Job{Args: shell(script)}).Output()
	check(t, err)
	if !isRunning(t, mark) {
		t.Fatal("the daemon does not outlive its script outside the sandbox either")
	}
	check(t, syscall.Kill(-number(strings.TrimSpace(string(printed))), syscall.SIGKILL))
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		script, mark := daemon()
		if output := succeed(t, box, sandbox.Job{Args: shell(script)}); output == "" || isRunning(t, mark) {
			t.Errorf("the daemon printed %q, and must have ended", output)
		}
	})
}

// Each process starts the next in a new session and ends, so that a list of processes is out of date when it is read.
func TestProcessThatKeepsMovingEndsWithTheJob(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		work := t.TempDir()
		writeFile(t, filepath.Join(work, "hop"), "#!/bin/sh\necho >>hops\n[ $1 -gt 0 ] && setsid ./hop $(($1-1)) &\n")
		succeed(t, box, sandbox.Job{Args: shell("./hop 2000; until [ -s hops ]; do sleep 0.01; done; sleep 0.1"), Dir: work, Write: []string{work}})
		hops := func() int {
			text, err := os.ReadFile(filepath.Join(work, "hops"))
			check(t, err)
			return len(text)
		}
		before := hops()
		time.Sleep(200 * time.Millisecond)
		if after := hops(); after != before || after > 2000 {
			t.Errorf("%d hops at the end of the job, and %d later", before, after)
		}
	})
}

func TestJobEndsWhenItsCallerIsKilled(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		script, mark := daemon()
		temp := t.TempDir()
		caller := unconfined(attemptJob(t, "call", fmt.Sprintf("%s %s; sleep 20", box.Method(), script)))
		caller.Env = append(os.Environ(), "TMPDIR="+temp)
		caller.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		output, err := caller.StdoutPipe()
		check(t, err)
		check(t, caller.Start())
		line, err := bufio.NewReader(output).ReadString('\n')
		// A CI runner kills the entire group.
		check(t, syscall.Kill(-caller.Process.Pid, syscall.SIGKILL))
		_ = caller.Wait() // it reports the kill
		if err != nil || !strings.ContainsAny(line[:1], "123456789") {
			t.Fatalf("the job printed %q, %v", line, err)
		}
		awaitEnd(t, mark, temp)
	})
}

func TestJobEndsWhenItsSupervisorIsKilled(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box *sandbox.Sandbox) {
		mark, temp := rand.Text(), t.TempDir()
		t.Setenv("TMPDIR", temp)
		killSupervisor := writerFunc(func(data []byte) (int, error) {
			supervisor, err := sandbox.OnlyChild()
			if err != nil {
				return 0, err
			}
			return len(data), syscall.Kill(supervisor, syscall.SIGKILL)
		})
		job := sandbox.Job{Args: shell("(echo started; sleep 20; :) & wait", mark), Stdout: killSupervisor}
		if _, err := box.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "without a result") {
			t.Errorf("got %v", err)
		}
		awaitEnd(t, mark, temp)
	})
}

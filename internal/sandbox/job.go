package sandbox

import (
	"cmp"
	"errors"
	"io"
	"time"
)

// ErrNotFound is wrapped by the error for a program that the job cannot see or cannot execute.
var ErrNotFound = errors.New("program not found in the sandbox")

// Job is a program to run, and all that it may use. Its standard input is empty.
type Job struct {
	// Args is the command line. A program name without a slash is looked for in the PATH of Environment,
	// or without one in the system's folders.
	Args []string
	// Dir is the working folder. It must lie in Read or Write. The default is the job's HOME.
	Dir string
	// Environment is all that the job gets, besides HOME and TMPDIR. Those two always name folders that are empty,
	// writable and thrown away.
	Environment []string
	// Read and Write are the absolute paths of files and folders that the job sees, at the same paths, besides the
	// system's own. A missing Read path is passed over. A symbolic link in a folder gives no access to its target,
	// but a path that is itself a link is followed, so check one that a project could have made. A hard link is the
	// file itself, so a Write folder must hold copies. The root, the user's home and the folders above it are refused.
	//
	// Everything in a Write folder is writable, so a path that lies inside one adds nothing, and is not followed if it
	// is a link: an earlier job may have put it there. For the same reason, read a job's files through an os.Root.
	Read, Write []string
	Limits      Limits
	// Stdout and Stderr take the job's output, which is dropped if they are nil. They are never called at the same time.
	Stdout, Stderr io.Writer
}

// Limits bound a job. A zero field has a default that suits a real test suite.
//
// Memory, processes and disk are measured many times a second, so a job can be over one briefly before it is stopped.
// For an ordinary user on Linux, the kernel also refuses processes far over the limit. For root it does not.
type Limits struct {
	Time      time.Duration // by the wall clock
	Memory    int64         // resident bytes of all processes together
	Processes int           // at one time
	Disk      int64         // bytes in the files that are made or changed during the job
	Output    int64         // bytes on standard output and standard error together
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Time:      cmp.Or(l.Time, 10*time.Minute),
		Memory:    cmp.Or(l.Memory, 4<<30),
		Processes: cmp.Or(l.Processes, 512),
		Disk:      cmp.Or(l.Disk, 8<<30),
		Output:    cmp.Or(l.Output, 64<<20),
	}
}

// threads is how many threads a job may have. They use up process IDs too, but one runtime alone can start hundreds.
func (l Limits) threads() int {
	return max(1024, 8*l.Processes)
}

// Limit names one of the Limits.
type Limit string

// The limits that can stop a job.
const (
	Time      Limit = "time"
	Memory    Limit = "memory"
	Processes Limit = "processes"
	Disk      Limit = "disk"
	Output    Limit = "output"
)

// Result tells how a job ended.
type Result struct {
	// Status is the program's exit status, or 128 plus the number of the signal that ended it.
	// It is never 0 for a job that was stopped.
	Status int
	// Stopped is the limit that ended the job, or "".
	Stopped Limit
}

// stoppedBy is the result of a job that went over a limit. Its status is that of a program ended by SIGKILL.
func stoppedBy(limit Limit) Result {
	return Result{Status: 137, Stopped: limit}
}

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
	// Environment is the job's complete environment, apart from HOME and TMPDIR. Those two always name empty, writable
	// folders that are removed after the job.
	Environment []string
	// Read and Write are the absolute paths of the files and folders that the job can see, at the same paths, in
	// addition to the system's own. A missing Read path is ignored. A symbolic link inside a folder gives no access to
	// its target. But a listed path that is itself a link is followed, so check any path that a project could have
	// created. A hard link shares its data with the original, so fill a Write folder with copies. The root, the user's
	// home and the folders above it are refused.
	//
	// Everything in a Write folder is writable, so listing a path inside one adds nothing. Such a path is not followed if it
	// is a link, because an earlier job may have created it. For the same reason, read a job's files through an os.Root.
	Read, Write []string
	Limits      Limits
	// Stdout and Stderr take the job's output, which is dropped if they are nil. They are never called at the same time.
	Stdout, Stderr io.Writer
}

// Limits bound a job. A zero field has a default that suits a real test suite.
//
// Memory, processes and disk are polled many times a second, so a job can exceed a limit briefly before it is stopped. For
// an ordinary user on Linux, the kernel also refuses to create processes far beyond the limit. For root it does not.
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

// threads returns the limit on a job's threads. Threads use up process IDs too, but the limit is higher than Processes
// because a single language runtime can start hundreds.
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

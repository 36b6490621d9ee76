package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
)

// runSupervisorProcess carries out one plan, and reports to the caller.
func runSupervisorProcess(caller *os.File) int {
	var p plan
	if err := gob.NewDecoder(caller).Decode(&p); err != nil {
		fmt.Fprintf(os.Stderr, "%s is set, but no caller is connected; unset it (%v)\n", helperVariable, err)
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), unix.SIGTERM, unix.SIGINT, unix.SIGHUP)
	defer stop()
	ctx, hungUp := context.WithCancel(ctx)
	defer hungUp()
	go func() {
		_, _ = io.Copy(io.Discard, caller) // an error also means that the caller has gone
		hungUp()
	}()

	replies := gob.NewEncoder(caller)
	outcome, err := supervise(ctx, &p, replies)
	if p.Scratch != "" {
		err = errors.Join(err, os.RemoveAll(p.Scratch))
	}
	if err != nil {
		outcome = report{Failure: failureOf(err)}
	}
	if replies.Encode(outcome) != nil {
		return 2
	}
	return 0
}

// supervisor watches one job.
type supervisor struct {
	plan      *plan
	child     int // the process whose exit ends the job
	processes *processTable
	disk      *diskMeter
	broker    broker
}

func supervise(ctx context.Context, p *plan, replies *gob.Encoder) (report, error) {
	if err := closeFilesOnExec(); err != nil {
		return report{}, err
	}
	if err := p.makeScratch(); err != nil {
		return report{}, err
	}
	disk, err := newDiskMeter(p)
	if err != nil {
		return report{}, err
	}
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, unix.SIGCHLD)
	child, launcher, err := startLauncher(p)
	if err != nil {
		return report{}, err
	}
	_ = replies.Encode(report{Started: &started{Group: child, Scratch: p.Scratch}}) // if the caller has gone, ctx ends
	s := &supervisor{plan: p, child: child, processes: newProcessTable(child), disk: disk}
	launch := make(chan *failure, 1)
	go func() { launch <- s.launch(launcher) }()

	outcome, err := s.watch(ctx, childEnded)
	s.broker.stop()
	s.killAll()
	// Ignore a launch failure if we stopped the job, since it may have been killed before it could launch.
	if reason := <-launch; reason != nil && outcome.Result.Stopped == "" && !outcome.Interrupted {
		outcome.Failure = reason
	}
	overDisk, tidyErr := disk.tidy()
	if overDisk && outcome.Result.Stopped == "" {
		outcome.Result = stoppedBy(Disk)
	}
	return outcome, errors.Join(err, tidyErr)
}

// launch hands the plan to the launcher, and returns the reason if the job's program did not start.
func (s *supervisor) launch(launcher *os.File) *failure {
	defer launcher.Close()
	_ = gob.NewEncoder(launcher).Encode(s.plan) // if the launcher has exited, receiveListener reports that
	listener, heard := receiveListener(launcher)
	if !heard {
		return &failure{Unheard: true, Message: "the sandbox did not start"}
	}
	if listener != noListener {
		go s.broker.serve(s.plan, listener)
	}
	var reason failure
	if gob.NewDecoder(launcher).Decode(&reason) != nil {
		return nil // starting the program closes the socket, with nothing to read
	}
	return &reason
}

// watch waits until the job ends, goes over a limit or is interrupted.
func (s *supervisor) watch(ctx context.Context, childEnded <-chan os.Signal) (report, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Walking a large tree is slow, and must not delay the other limits.
	overDisk := make(chan struct{})
	go s.disk.watch(ctx, overDisk)
	deadline := time.After(s.plan.Limits.Time)
	tick := time.Tick(processInterval)
	for {
		select {
		case <-ctx.Done():
			return report{Interrupted: true}, nil
		case <-deadline:
			return report{Result: stoppedBy(Time)}, nil
		case <-overDisk:
			return report{Result: stoppedBy(Disk)}, nil
		case <-childEnded:
			if status, ended := s.reap(); ended {
				return report{Result: Result{Status: status}}, nil
			}
		case <-tick:
			processes, err := s.processes.list()
			if err != nil {
				return report{}, fmt.Errorf("listing the job's processes: %w", err)
			}
			if limit := s.exceeded(processes); limit != "" {
				return report{Result: stoppedBy(limit)}, nil
			}
			s.disk.processes.Store(&processes)
		}
	}
}

// reapBatch limits one round of reaping, so that a job cannot stall the supervisor's limit checks with a stream of orphans.
const reapBatch = 1024

// reap collects the processes that have exited, and reports whether the job's main process is among them.
func (s *supervisor) reap() (status int, ended bool) {
	for range reapBatch {
		var state unix.WaitStatus
		pid, err := unix.Wait4(-1, &state, unix.WNOHANG, nil)
		if err != nil || pid == 0 {
			return 0, false
		}
		if pid != s.child {
			continue
		}
		if state.Signaled() {
			return 128 + int(state.Signal()), true
		}
		return state.ExitStatus(), true
	}
	_ = unix.Kill(os.Getpid(), unix.SIGCHLD) // signal ourselves, so that reap runs again for the rest
	return 0, false
}

func (s *supervisor) exceeded(processes []process) Limit {
	limits := s.plan.Limits
	var threads int
	var resident int64
	for _, p := range processes {
		threads += p.threads
		resident += p.resident
	}
	if len(processes)-ownProcesses(s.plan.Method) > limits.Processes || threads > limits.threads() {
		return Processes
	}
	// The cheap resident sum counts a shared page once for each process, so it overestimates. Confirm with the slower,
	// exact sum.
	if resident > limits.Memory && proportionalMemory(processes) > limits.Memory {
		return Memory
	}
	return ""
}

// killAll returns when no process of the job is left. It kills process groups as well as processes, because a signal to
// a group also reaches a child that is being forked. These groups contain only the job's processes, since it started in
// a new session.
func (s *supervisor) killAll() {
	// Kill the main group first, or a fork bomb would keep growing while its processes are listed.
	killGroup(s.child)
	for {
		processes, err := s.processes.list()
		if err != nil {
			return // without a list, there is nothing more to kill
		}
		for _, p := range processes {
			killGroup(p.group)
			_ = unix.Kill(p.id, unix.SIGKILL) // it fails if the process has ended meanwhile
		}
		if !reapAll() && len(processes) == 0 {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

func killGroup(group int) {
	// For kill(2), 0 would mean this process's own group, and -1 every process.
	if group > 1 {
		_ = unix.Kill(-group, unix.SIGKILL) // it fails if the group has ended meanwhile
	}
}

// reapAll collects the children that have ended, and tells whether any is left.
func reapAll() (left bool) {
	for range reapBatch {
		pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
		if err != nil || pid == 0 {
			return !errors.Is(err, unix.ECHILD)
		}
	}
	return true
}

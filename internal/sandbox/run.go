package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// pipeDelay is how long Run waits for the output to close after the supervisor has ended.
// Only a process that the supervisor could not kill, or a writer that blocks, takes longer.
const pipeDelay = 5 * time.Second

// Run runs a job, and returns when all its processes have exited. A program that fails or is stopped at a limit is
// reported in the Result. The error is for a job that could not start (see ErrNotFound), output that could not be
// written, or a context that ended.
func (s *Sandbox) Run(ctx context.Context, job Job) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	p, err := s.plan(job)
	if err != nil {
		return Result{}, err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	output := &output{room: p.Limits.Output, stop: stop}
	report, err := runSupervisor(running, p, output.to(job.Stdout), output.to(job.Stderr))
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case output.err != nil:
		return Result{}, fmt.Errorf("writing the job's output: %w", output.err)
	case err != nil:
		return Result{}, err
	case report.Failure != nil:
		return Result{}, report.Failure.asError(output.start)
	case output.overflowed:
		return stoppedBy(Output), nil
	case report.Interrupted:
		return Result{}, errors.New("the job was interrupted by a signal")
	}
	return report.Result, nil
}

// runSupervisor starts a supervisor to carry out the plan. The supervisor stops the job when this end of their
// connection closes, so the job also ends if this process is killed.
func runSupervisor(ctx context.Context, p *plan, stdout, stderr *stream) (report, error) {
	program, err := ownProgram()
	if err != nil {
		return report{}, err
	}
	command := helperCommand(program, supervisorArgument)
	command.Stdout = stdout
	command.Stderr = stderr
	command.WaitDelay = pipeDelay
	connection, err := startConnected(command)
	if err != nil {
		return report{}, fmt.Errorf("starting the sandbox: %w", err)
	}
	defer connection.Close()

	var outcome report
	err = gob.NewEncoder(connection).Encode(p)
	if err == nil {
		release := context.AfterFunc(ctx, func() { hangUp(connection) })
		outcome, err = receiveOutcome(connection)
		release()
	}
	hangUp(connection)
	ended := command.Wait()
	if err != nil {
		return report{}, fmt.Errorf("the sandbox's supervisor ended without a result: %w", errors.Join(err, ended))
	}
	if errors.Is(ended, exec.ErrWaitDelay) {
		return report{}, errors.New("the job's output was not read to its end")
	}
	return outcome, nil
}

// receiveOutcome waits for a job's outcome. If the supervisor dies first, as it can on a machine that has run out of
// memory or process IDs, receiveOutcome kills the job's original process group and removes its scratch folder.
func receiveOutcome(connection *os.File) (report, error) {
	decoder := gob.NewDecoder(connection)
	var first, outcome report
	if err := decoder.Decode(&first); err != nil || first.Started == nil {
		return first, err
	}
	if err := decoder.Decode(&outcome); err != nil {
		killGroup(first.Started.Group)
		return report{}, errors.Join(err, os.RemoveAll(first.Started.Scratch))
	}
	return outcome, nil
}

// hangUp tells the other end that nothing more will be sent. Replies can still be read.
func hangUp(connection *os.File) {
	raw, err := connection.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(shutDownWriting) // it fails only if the connection is closed, which has the same effect
}

package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// processInterval is how often a job's processes are counted and their memory is added up.
const processInterval = 25 * time.Millisecond

// foreignTime is how long a process ID is remembered as not the job's. The entry must expire, because that process may
// exit and one of the job's may reuse its ID.
const foreignTime = time.Second

// processTable finds the job's processes. They all descend from the supervisor, which adopts orphans.
type processTable struct {
	// foreign contains the processes that are known not to be the job's, which are not read again until expiry.
	foreign map[int]bool
	expiry  time.Time
}

func newProcessTable(int) *processTable {
	return &processTable{}
}

func (t *processTable) list() ([]process, error) {
	ids, err := numbersIn("/proc")
	if err != nil {
		return nil, err
	}
	if now := time.Now(); now.After(t.expiry) {
		t.foreign = nil
		t.expiry = now.Add(foreignTime)
	}
	self := os.Getpid()
	foreign := map[int]bool{}
	foreignParents := []int{0} // the parent ID of the system's first processes
	var unknown []process
	for _, id := range ids {
		if t.foreign[id] {
			foreign[id] = true
			foreignParents = append(foreignParents, id)
		} else if p, found := readProcess(id); found && id != self {
			unknown = append(unknown, p)
		}
	}
	// A process whose parent exited during this pass is classed as neither the job's nor foreign, and is read again
	// next time.
	for _, p := range descendants(unknown, foreignParents...) {
		foreign[p.id] = true
	}
	t.foreign = foreign
	return descendants(unknown, self), nil
}

func readProcess(id int) (process, bool) {
	p, found := readThread(id, id)
	if !found || p.resident > 0 || p.threads < 2 {
		return p, found
	}
	// If a process's main thread has exited, only its other threads report its memory.
	threads, _ := numbersIn(fmt.Sprintf("/proc/%d/task", id)) // none, if it has ended meanwhile
	for _, thread := range threads {
		if other, found := readThread(id, thread); found && other.resident > 0 {
			return other, true
		}
	}
	return p, true
}

func readThread(id, thread int) (process, bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/stat", id, thread))
	if err != nil {
		return process{}, false
	}
	// The second field is the program's name in parentheses, and can contain any text. The field numbers are from
	// proc_pid_stat(5).
	const firstField, parentField, groupField, threadsField, residentField = 3, 4, 5, 20, 24
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= residentField-firstField {
		return process{}, false
	}
	number := func(field int) int {
		value, _ := strconv.Atoi(fields[field-firstField]) // the kernel writes only numbers there
		return value
	}
	p := process{
		id:       id,
		thread:   thread,
		parent:   number(parentField),
		group:    number(groupField),
		threads:  number(threadsField),
		resident: int64(number(residentField)) * int64(os.Getpagesize()),
	}
	// A process that is being reaped has no threads, and shows 0 as its parent.
	return p, p.threads > 0
}

// proportionalMemory adds up the processes' memory, with each shared page counted once.
func proportionalMemory(processes []process) int64 {
	var total int64
	for _, p := range processes {
		kilobytes, err := procValue(fmt.Sprintf("/proc/%d/smaps_rollup", p.thread), "Pss")
		if err == nil {
			total += int64(kilobytes) << 10
		} else if now, found := readProcess(p.id); found {
			total += now.resident
		}
	}
	return total
}

// procValue reads the number after "name:" in a file of /proc.
func procValue(path, name string) (int, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(text), "\n"+name+":")
	var value int
	_, err = fmt.Sscan(rest, &value)
	return value, err
}

// visitOpenFiles calls visit for each file that a process has open, and reports whether it was allowed to look.
func visitOpenFiles(p process, visit func(*unix.Stat_t)) (allowed bool) {
	folder := fmt.Sprintf("/proc/%d/fd", p.thread)
	descriptors, err := numbersIn(folder)
	for _, descriptor := range descriptors {
		var stat unix.Stat_t
		err = unix.Stat(fmt.Sprintf("%s/%d", folder, descriptor), &stat)
		if err == nil {
			visit(&stat)
		}
	}
	// /proc also denies access to a process that has exited. Such a process has no open files, so nothing was missed.
	if errors.Is(err, os.ErrPermission) {
		now, found := readProcess(p.id)
		return !found || now.resident == 0
	}
	return true
}

package sandbox

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// processInterval is how often a job's processes are counted and their memory is added up. Each poll runs ps.
const processInterval = 200 * time.Millisecond

// processTable finds the job's processes. macOS reparents orphans to launchd, so the table tracks the job's process
// groups from one poll to the next. It loses a process that leaves both its group and its parent between two polls.
type processTable struct {
	groups map[int]bool
}

func newProcessTable(child int) *processTable {
	return &processTable{groups: map[int]bool{child: true}}
}

func (t *processTable) list() ([]process, error) {
	listing, err := exec.Command("/bin/ps", "-ax", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "rss=").Output()
	if err != nil {
		return nil, err
	}
	var members, others []process
	var memberIDs []int
	for line := range strings.Lines(string(listing)) {
		p := process{threads: 1}
		var kilobytes int64
		if _, err := fmt.Sscan(line, &p.id, &p.parent, &p.group, &kilobytes); err != nil {
			return nil, fmt.Errorf("ps printed %q: %w", line, err)
		}
		p.resident = kilobytes << 10
		if t.groups[p.group] {
			members = append(members, p)
			memberIDs = append(memberIDs, p.id)
		} else {
			others = append(others, p)
		}
	}
	members = slices.Concat(members, descendants(others, memberIDs...))
	clear(t.groups)
	for _, p := range members {
		t.groups[p.group] = true
	}
	return members, nil
}

// proportionalMemory adds up the processes' memory. A shared page is counted once for each process, since ps does not
// report sharing.
func proportionalMemory(processes []process) int64 {
	var total int64
	for _, p := range processes {
		total += p.resident
	}
	return total
}

// visitOpenFiles visits nothing: on macOS, only RLIMIT_FSIZE bounds a deleted file that is held open.
func visitOpenFiles(process, func(*unix.Stat_t)) (allowed bool) {
	return true
}

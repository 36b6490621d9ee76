package sandbox

import (
	"os/exec"
	"slices"
	"testing"
	"time"
)

func TestProcessThatTookOverAForeignIDIsFound(t *testing.T) {
	child := exec.Command("sleep", "60")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer child.Wait()         //nolint:errcheck // it reports the kill
	defer child.Process.Kill() //nolint:errcheck // the child ends by itself otherwise
	table := &processTable{foreign: map[int]bool{child.Process.Pid: true}, expiry: time.Now().Add(-time.Millisecond)}
	processes, err := table.list()
	if err != nil || !slices.ContainsFunc(processes, func(p process) bool { return p.id == child.Process.Pid }) {
		t.Errorf("got %v, %v", processes, err)
	}
}

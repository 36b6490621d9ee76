package sandbox

import (
	"os"
	"strconv"
)

// process is one process as it was seen at one moment.
type process struct {
	id, parent, group int
	// thread is the ID of a live thread, through which the process can be inspected even if its main thread has exited.
	thread   int
	threads  int
	resident int64 // bytes
}

// descendants returns the processes that descend from any of the given ones.
func descendants(all []process, ancestors ...int) []process {
	children := map[int][]process{}
	for _, p := range all {
		children[p.parent] = append(children[p.parent], p)
	}
	var found []process
	adopt := func(parent int) {
		found = append(found, children[parent]...)
		delete(children, parent)
	}
	for _, ancestor := range ancestors {
		adopt(ancestor)
	}
	for next := 0; next < len(found); next++ { //nolint:intrange // found grows on the way
		adopt(found[next].id)
	}
	return found
}

// numbersIn lists the names in a folder that are numbers, such as process IDs or file descriptors.
func numbersIn(path string) ([]int, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	var numbers []int
	for _, name := range names {
		if number, err := strconv.Atoi(name); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers, nil
}

package clone

import "golang.org/x/sys/unix"

// birthOf returns a file's creation time in nanoseconds since 1970, or 0 if it is unknown.
func birthOf(path string) int64 {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return 0
	}
	return max(stat.Btim.Nano(), 0)
}

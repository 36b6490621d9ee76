package clone

import "golang.org/x/sys/unix"

// birthOf gives the time at which a file was made, in nanoseconds since 1970, or 0 if that is not known.
func birthOf(path string) int64 {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return 0
	}
	return max(stat.Btim.Nano(), 0)
}

package clone

import (
	"time"

	"golang.org/x/sys/unix"
)

// birthOf returns a file's creation time in nanoseconds since 1970, or 0 if it is unknown.
func birthOf(path string) int64 {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &stat)
	if err != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)).UnixNano()
}

//go:build !linux && !darwin

package clone

// birthOf returns 0, because creation times are not read on this platform.
func birthOf(string) int64 { return 0 }

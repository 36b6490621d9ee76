//go:build !linux && !darwin

package clone

// birthOf gives 0, which says that the time at which the file was made is not known.
func birthOf(string) int64 { return 0 }

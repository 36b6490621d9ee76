//go:build !llama || !amd64

package kernels

// Supported lists the sets that this processor can run, from the slowest.
func Supported() []Set { return []Set{None} }

// Use does nothing, since there are no kernels for this build.
func Use(Set) {}

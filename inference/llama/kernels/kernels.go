//go:build llama && amd64

package kernels

// #cgo CXXFLAGS: -std=c++17
// #include "hook.h"
import "C"

import "slices"

// sets is in the order of the table in hook.cpp.
var sets = []Set{None, AVX2, AVXVNNI, AVX512}

// Supported lists the sets that this processor can run, from the slowest.
func Supported() []Set {
	var supported []Set
	for index, set := range sets {
		if C.orangu_kernels_supported(C.int(index)) {
			supported = append(supported, set)
		}
	}
	return supported
}

// Use makes ggml compute with one of the supported sets. The first call must come before any model is loaded, and Use
// must not be called while a model is computing.
func Use(set Set) { C.orangu_kernels_use(C.int(slices.Index(sets, set))) }

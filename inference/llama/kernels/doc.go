// Package kernels computes the two operations that take nearly all of a prompt's time on an x86-64 processor: the
// product of quantised weights with a batch of tokens (product.h, formats.h), and attention (attention.h, replies.h).
//
// Each is written once, over vectors of any width. avx512.cpp, avxvnni.cpp and avx2.cpp supply the few instructions
// that differ, and compile both for their own kind of processor, whatever the flags of the build. hook.cpp picks the
// best one at the start, and offers it to ggml, which keeps every operation and quantization that is not handled here.
//
// The products are those of Q4_0, Q4_K, Q5_K, Q6_K and Q8_0. AVX2 leaves the last to ggml, as its sums would overflow.
//
// The weights are read as the GGUF file has them, so the file can be mapped, and nothing is repacked at the start.
package kernels

// Set names the instructions that a set of kernels uses.
type Set string

// The sets, from the slowest. With None, ggml computes everything.
const (
	None    Set = ""
	AVX2    Set = "AVX2"
	AVXVNNI Set = "AVX-VNNI"
	AVX512  Set = "AVX-512"
)

// Package secrettest generates fake secrets at run time, so that none is committed for a scanner to mistake for a real one.
package secrettest

import (
	"math/rand/v2"
	"strings"
)

// Random returns letters and digits that look random, and are the same for the same length.
func Random(length int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	source := rand.New(rand.NewPCG(1, uint64(length)))
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(text)
}

// Token has the form of a GitHub token.
func Token() string { return "ghp_" + Random(36) }

// KeyLines are the lines of PrivateKey within its armour.
func KeyLines() []string {
	body := Random(134) + "=="
	return []string{body[:64], body[64:128], body[128:]}
}

// Armour returns the line that opens a private key, for "BEGIN", or closes it, for "END".
func Armour(word string) string { return "-----" + word + " RSA PRIVATE KEY-----" }

// PrivateKey has the form of a key in PEM, without the last line break.
func PrivateKey() string {
	return Armour("BEGIN") + "\n" + strings.Join(KeyLines(), "\n") + "\n" + Armour("END")
}

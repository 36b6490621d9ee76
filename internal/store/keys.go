package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// keyPath returns the file of an address's key. It is named by a hash of the address, so a key is used only for that
// address.
func (h Home) keyPath(address string) string {
	return h.Data("keys", fmt.Sprintf("v1-%.16x", sha256.Sum256([]byte(address))))
}

// Key returns the API key that is stored for an address, or "".
func (h Home) Key(address string) string {
	key, _ := os.ReadFile(h.keyPath(address))
	return string(key)
}

// Keys returns every stored key, so that each can be kept out of what is shown or sent.
func (h Home) Keys() (keys []string) {
	entries, _ := os.ReadDir(h.Data("keys"))
	for _, entry := range entries {
		key, _ := os.ReadFile(filepath.Join(h.Data("keys"), entry.Name()))
		keys = append(keys, string(key))
	}
	return keys
}

// StoreKey keeps a key where only its owner can read it.
func (h Home) StoreKey(address, key string) error {
	return WritePrivate(h.keyPath(address), []byte(key))
}

// RemoveKey forgets an address's key.
func (h Home) RemoveKey(address string) error { return os.Remove(h.keyPath(address)) }

package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/orangu/orangu/internal/store"
)

// ErrInUse reports a conversation that another running orangu has locked.
var ErrInUse = errors.New("that conversation is open in another orangu")

// Archive is the folder of saved conversations.
type Archive string

func (a Archive) path(id string) string { return filepath.Join(string(a), id+".json") }

// Save replaces a conversation's file atomically. Secrets and the given keys are masked in the file.
func (a Archive) Save(c *Conversation, keys ...string) error {
	c.Updated = time.Now().UTC()
	data, err := json.Marshal(c.masked(keys))
	if err != nil {
		return err
	}
	return store.WritePrivate(a.path(c.ID), data)
}

// Hold locks a conversation, so that other processes cannot resume or remove it.
func (a Archive) Hold(id string) (io.Closer, error) {
	if err := os.MkdirAll(string(a), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(a.path(id) + ".lock")
	if held, err := lock.TryLock(); !held {
		return nil, cmp.Or(err, ErrInUse)
	}
	return lock, nil
}

// Load reads a conversation by its full ID.
func (a Archive) Load(id string) (*Conversation, error) {
	data, err := os.ReadFile(a.path(id))
	if err != nil {
		return nil, err
	}
	var c Conversation
	if json.Unmarshal(data, &c) != nil || c.Version != ConversationVersion || c.ID != id {
		return nil, fmt.Errorf("%s is damaged or from a newer orangu", a.path(id))
	}
	return &c, nil
}

// IDs lists the IDs that start with a prefix, without reading the conversations.
func (a Archive) IDs(prefix string) (ids []string) {
	entries, _ := os.ReadDir(string(a)) // with no folder there are none
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok && strings.HasPrefix(id, strings.ToLower(prefix)) {
			ids = append(ids, id)
		}
	}
	return ids
}

// List returns the conversations without their messages, newest first. An unreadable conversation is left out, and
// reported in the error.
func (a Archive) List() (all []*Conversation, unread error) {
	for _, id := range a.IDs("") {
		c, err := a.Load(id)
		if err != nil {
			unread = errors.Join(unread, err)
			continue
		}
		c.Messages, c.Earlier, c.Seen = nil, nil, nil
		all = append(all, c)
	}
	slices.SortFunc(all, func(a, b *Conversation) int { return b.Updated.Compare(a.Updated) })
	return all, unread
}

// Remove deletes a conversation, unless it is locked.
func (a Archive) Remove(id string) error {
	lock, err := a.Hold(id)
	if err != nil {
		return err
	}
	defer lock.Close()
	return errors.Join(os.Remove(a.path(id)), os.Remove(a.path(id)+".lock"))
}

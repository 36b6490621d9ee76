package activity

import (
	"strconv"
	"sync"
	"testing"

	"github.com/orangu/orangu/internal/store"
)

func TestConcurrentRunsAppendAfterATornRecord(t *testing.T) {
	log := LogIn(t.TempDir())
	if err := store.WritePrivate(log.path, []byte(`{"version":1,"mod`)); err != nil {
		t.Fatal(err)
	}
	var runs sync.WaitGroup
	for i := range 20 {
		runs.Go(func() {
			if err := log.Append(Record{Model: strconv.Itoa(i)}); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	if records, unread, err := log.Read(); len(records) != 20 || unread != 1 || err != nil {
		t.Errorf("%d records, %d unread, %v", len(records), unread, err)
	}
}

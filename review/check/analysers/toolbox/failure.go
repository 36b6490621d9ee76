package toolbox

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/orangu/orangu/internal/atomicfile"
)

// failureNote is a file that records why a package could not be fetched from a host, so that reviews behind a firewall
// do not each wait for the same timeout. It only saves time, so errors in reading or writing it are ignored.
type failureNote struct{ path, host string }

func (n failureNote) write(failure error) {
	_ = atomicfile.Write(n.path, []byte(n.host+"\n"+failure.Error()))
}

func (n failureNote) clear() {
	_ = os.Remove(n.path)
}

// within returns the failure, if there was one on this host in the last period.
func (n failureNote) within(period time.Duration) error {
	reason, age, found := n.read()
	if !found || age.Abs() >= period {
		return nil
	}
	return fmt.Errorf("%s (this was the last attempt; reviews try again %.0f minutes after it)", reason, period.Minutes())
}

func (n failureNote) read() (reason string, age time.Duration, found bool) {
	info, err := os.Stat(n.path)
	if err != nil {
		return "", 0, false
	}
	text, _ := os.ReadFile(n.path)
	reason, found = strings.CutPrefix(string(text), n.host+"\n")
	return reason, time.Since(info.ModTime()), found
}

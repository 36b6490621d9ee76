package change_test

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/review/change"
)

func TestWhichRewritesDropAnUnrelatedLine(t *testing.T) {
	for _, test := range []struct {
		old, rewritten, reason string
		drops                  bool
	}{
		{"USER root\n\nEXPOSE 8080", "USER app", "It runs as root.", true},
		{"total -= price\nlog(order)", "total += price", "", true},
		{"total -= price\nlog(order)", "total += price", "The sign is wrong, and `log` leaks the order.", false},
		{"sql = 'SELECT ' + name\ndb.run(sql)", "db.run('SELECT ?', name)", "", false},
		{"if ok {\n\tsend(mail)\n}", "if !ok { send(mail) }", "", false},
		{"USER root", "FROM scratch", "", false},
		{"close(file)\nclose(file)", "", "", false},
	} {
		if got := change.DropsUnrelatedLine(strings.Split(test.old, "\n"), strings.Split(test.rewritten, "\n"), test.reason); got != test.drops {
			t.Errorf("%q as %q: %v", test.old, test.rewritten, got)
		}
	}
}

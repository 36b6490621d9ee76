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
		{"open(path)\nread(path)", "load()", "", false},
		{"self.total -= price\nself.log(order)", "self.total += price", "", true},
		{"this.total -= price\nthis.log(order)", "total += price; this.done = true", "", true},
		{"total -= price\nreturn err", "total, err = add(price)", "", true},
		{"cart.total -= price\ncart.save()", "cart.total += price", "", true},
		{"total -= price\nlog(order)", "total += price", "The order gets the wrong total.", true},
		{"total -= price\ni++", "total += price", "", true},
		{"run(line,\nshell=True)", "run(words)", "Pass a list, without shell=True.", false},
		{"total -= price\nlog_order()", "total += price", "The sign is wrong, and log_order leaks.", false},
		{"stop()\nsql = name\nrun(sql)\nstop()", "stop()\nrun(name)\nstop()", "", false},
		{"USER root", "FROM scratch", "", false},
		{"close(file)\nclose(file)", "", "", false},
	} {
		if got := change.DropsUnrelatedLine(strings.Split(test.old, "\n"), strings.Split(test.rewritten, "\n"), test.reason); got != test.drops {
			t.Errorf("%q as %q: %v", test.old, test.rewritten, got)
		}
	}
}

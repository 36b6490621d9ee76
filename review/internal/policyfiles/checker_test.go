package policyfiles

import (
	"testing"

	"github.com/orangu/orangu/review/change"
)

func TestWhichFileIsBlamedForAMistake(t *testing.T) {
	const conf, rule, renamed = "orangu.conf", ".orangu/rules/a.txtar", ".orangu/rules/b.txtar"
	item := func(old, now string, skip change.Skip) change.Item {
		entry := change.Entry{Old: change.Side{Path: old, Kind: change.Regular}, New: change.Side{Path: now, Kind: change.Regular}}
		return change.Item{Entry: entry, Skip: skip}
	}
	for name, test := range map[string]struct {
		edited []edit
		items  []change.Item
		want   string
	}{
		"the one that holds it": {
			[]edit{{rule, rule}, {conf, conf}}, []change.Item{item(rule, rule, ""), item(conf, conf, "")}, conf,
		},
		"the one that it links to": {[]edit{{conf, "a.ini"}}, []change.Item{item("a.ini", "a.ini", "")}, "a.ini"},
		"another that bears on policy, by its new name": {
			[]edit{{rule, rule}}, []change.Item{item("a.go", "a.go", ""), item(rule, renamed, "")}, renamed,
		},
		"none that has no bearing": {nil, []change.Item{item("a.go", "a.go", "")}, ""},
		"none that policy ignores": {[]edit{{conf, conf}}, []change.Item{item(conf, conf, change.SkipIgnored)}, ""},
	} {
		if got := placeOf(mistake{file: conf}, test.edited, test.items); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

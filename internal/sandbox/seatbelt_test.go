package sandbox

import (
	"strings"
	"testing"
)

func TestSeatbeltProfileNamesOnlyThePlansPaths(t *testing.T) {
	p := &plan{
		Read:  []string{"/usr/lib"},
		Write: []string{`/private/tmp/a") (allow default) ("\`},
		Links: map[string]string{"/tmp": "private/tmp"},
	}
	profile, err := seatbeltProfile(p, "/opt/orangu")
	if err != nil {
		t.Fatal(err)
	}
	const want = `(allow file-read* file-map-executable process-exec
  (literal "/opt/orangu"))
(allow file-read* file-map-executable process-exec
  (subpath "/usr/lib")
  (subpath "/private/tmp/a\") (allow default) (\"\\"))
(allow file-write* file-link network-bind network-inbound network-outbound
  (subpath "/private/tmp/a\") (allow default) (\"\\"))
(allow file-read-metadata
  (literal "/opt")
  (literal "/opt/orangu")
  (literal "/private")
  (literal "/private/tmp")
  (literal "/private/tmp/a\") (allow default) (\"\\")
  (literal "/tmp")
  (literal "/usr")
  (literal "/usr/lib"))
(deny file-write-setugid file-write-flags)
`
	if got := strings.TrimPrefix(profile, seatbeltBase); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if !strings.Contains(profile, "(version 1)\n(deny default)\n") || strings.Count(seatbeltBase, "(") != strings.Count(seatbeltBase, ")") {
		t.Errorf("the profile does not deny by default, or its brackets do not match:\n%s", profile)
	}
}

func TestSeatbeltProfileHasNoRuleWithoutAPath(t *testing.T) {
	profile, err := seatbeltProfile(&plan{}, "/orangu")
	if err != nil || strings.Contains(profile, "network") || strings.Contains(profile, "file-write*") {
		t.Errorf("got %v and:\n%s", err, profile)
	}
}

func TestSeatbeltProfileRefusesPathsThatItCannotSpell(t *testing.T) {
	for _, path := range []string{"/a\nb", "/a\x00b", "/a\xffb"} {
		if _, err := seatbeltProfile(&plan{Read: []string{path}}, "/orangu"); err == nil {
			t.Errorf("%q was accepted", path)
		}
	}
}

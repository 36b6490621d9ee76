package syntax

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
)

func TestScriptsThatGainCRLF(t *testing.T) {
	const unix, windows = "#!/bin/sh\nmake\n", "#!/bin/sh\r\nmake\r\n"
	for name, test := range map[string]struct {
		path, before, after string
		kind                change.Kind
		want                string
	}{
		"converted":           {path: "a.sh", before: unix, after: windows, want: "1 major"},
		"converted with edit": {path: "run", before: unix, after: windows + "ls\r\n", want: "1 major"},
		"one line":            {path: "a.sh", before: unix, after: unix + "ls\r\n", want: "3 major"},
		"sourced":             {path: "a.sh", before: "a=1\n", after: "a=1\r\n", want: "1 major"},
		"new":                 {path: "a.sh", after: windows, want: "1 major"},
		"zsh":                 {path: "a.zsh", before: "#!/bin/zsh\n", after: "#!/bin/zsh\r\n", want: "1 major"},
		"Python program": {
			path: "a.py", kind: change.Executable, want: "1 major",
			before: "#!/usr/bin/env python3\n", after: "#!/usr/bin/env python3\r\n",
		},
		"new with no shell": {path: "a.sh", after: "make\r\n", want: "1 minor"},
		"here-document":     {path: "a.sh", before: unix, after: unix + "cat <<E\nGET /\r\nE\n", want: "4 minor"},
		"comment":           {path: "a.sh", before: unix, after: unix + "# note\r\n", want: "3 minor"},
		"Python module":     {path: "a.py", before: "#!/usr/bin/env python3\n", after: "#!/usr/bin/env python3\r\n"},
		"had it before":     {path: "a.sh", before: windows, after: windows + "ls\r\n"},
		"loses it":          {path: "a.sh", before: windows, after: unix},
		"batch file":        {path: "a.bat", before: "dir\n", after: "dir\r\n"},
		"fixture":           {path: "testdata/a.sh", before: unix, after: windows},
	} {
		t.Run(name, func(t *testing.T) {
			entry := change.Entry{New: change.Side{Path: test.path, Kind: cmp.Or(test.kind, change.Regular)}}
			if test.before != "" {
				entry.Old = entry.New
			}
			diff, _, err := change.Compare(entry, change.Content{Data: []byte(test.before)}, change.Content{Data: []byte(test.after)})
			if err != nil {
				t.Fatal(err)
			}
			result, err := Checker.File(t.Context(), &check.File{Diff: diff})
			if err != nil {
				t.Fatal(err)
			}
			got := ""
			for _, claim := range result.Claims {
				got += fmt.Sprint(claim.Line, " ", claim.Severity)
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

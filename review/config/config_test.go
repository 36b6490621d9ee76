package config_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/config"
)

const sample = `[orangu]
server = general
timeout = 90
[general]
endpoint = http://127.0.0.1:1
api_key = first#key;
[gpu.local]
endpoint = http://127.0.0.1:2/v1
model = big
role = review
api_key = second
[policy]
ignore = vendor/, *.{pb,gen}.go
ignore = dist
block_severity = minor
confidence = 70
[path "vendor/ours/*.[ch]"]
ignore = false
categories = code, test suite
[path "*.svg"]
ignore = no
`

func parse(t rapid.TB, text string, origin config.Origin) config.File {
	t.Helper()
	file, err := config.Parse("orangu.conf", text, origin)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestPolicy(t *testing.T) {
	file := parse(t, sample, config.FromUser)
	if got := file.Policy.Threshold(); got != (review.Threshold{Severity: review.Minor, Confidence: 70}) || *file.Timeout != 90*time.Second {
		t.Errorf("threshold %+v, timeout %s", got, file.Timeout)
	}
	for path, want := range map[string]int{"a.go": 6, "a.gen.go": 0, "dist/a.js": 0, "vendor/a.c": 0, "vendor/ours/a.c": 2, "a.svg": 6} {
		item := file.Policy.Rules().Plan([]change.Entry{{New: change.Side{Path: path, Kind: change.Regular}}})[0]
		if len(item.Categories) != want {
			t.Errorf("%s: %v", path, item.Categories)
		}
	}
}

func TestAFileAsPeopleSaveItReadsTheSame(t *testing.T) {
	want := parse(t, sample, config.FromUser)
	rapid.Check(t, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "form") }
		text, ending := pick("", "\ufeff"), pick("\n", "\r\n", "\r")
		for line := range strings.SplitSeq(sample, "\n") {
			if key, value, ok := strings.Cut(line, " = "); ok {
				line = pick("", "  ", "\t") + pick(key, strings.ToUpper(key)) + pick("=", " = ", ": ") + pick(value, `"`+value+`"`) + pick("", " ", " # why", " ; why")
			} else if line == "[policy]" || line == "[orangu]" {
				line = pick(line, strings.ToUpper(line))
			}
			text += line + ending + pick("", ending, "# note"+ending)
		}
		if got := parse(t, change.Decode([]byte(text)), config.FromUser); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gives\n%+v, want\n%+v", text, got, want)
		}
	})
}

func TestARepositorysFileSetsOnlyPolicy(t *testing.T) {
	file := parse(t, sample, config.FromRepository)
	if len(file.Servers) > 0 || file.Server != "" || file.Timeout != nil || file.Policy.Severity != review.Minor || len(file.Warnings) != 8 {
		t.Errorf("got %+v", file)
	}
}

func TestRefusalsNameTheCauseAndNoKey(t *testing.T) {
	for text, want := range map[string]string{
		"[s]\napi_key sk-secret\n":             "line 2",
		"[s]\napi_key = sk-secret\n":           "[s] has no endpoint",
		"[s]\nendpoint =\n":                    "endpoint: it is empty",
		"[s]\nendpoint = me:sk-secret@host\n":  "must be a URL",
		"[orangu]\nserver = gone\n":            `"gone"`,
		"[orangu]\ntimeout = soon\n":           "timeout",
		"[policy]\nconfidence = 0.8\n":         "from 0 to 100",
		"[policy]\ncategories = code, speed\n": `"speed" is not a category`,
		"[policy]\nignore = !keep.go\n":        "not a path pattern",
		strings.Repeat("#", config.MaxBytes+1): "over the limit",
	} {
		_, err := config.Parse("orangu.conf", text, config.FromUser)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestWhichServerAndKeyApply(t *testing.T) {
	file := parse(t, sample, config.FromUser)
	want := func(flags config.Overrides, endpoint, model, key string) {
		t.Helper()
		got, err := file.ServerFor(config.RoleReview, flags)
		if err != nil || got.Endpoint != endpoint || got.Model != model || got.APIKey != key {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	want(config.Overrides{}, "http://127.0.0.1:2/v1", "big", "second")
	t.Setenv("ORANGU_ENDPOINT", "http://127.0.0.1:3")
	want(config.Overrides{}, "http://127.0.0.1:3", "", "")
	want(config.Overrides{Endpoint: new("http://127.0.0.1:1/v1/"), Model: new("m")}, "http://127.0.0.1:1/v1/", "m", "first#key;")
	t.Setenv("ORANGU_MODEL", "")
	if _, err := file.ServerFor(config.RoleReview, config.Overrides{}); err == nil {
		t.Error("an empty ORANGU_MODEL was accepted")
	}
}

func TestOnlyTheUserTurnsFeedbackOff(t *testing.T) {
	const off = "[orangu]\nfeedback = off\n"
	for _, test := range []struct {
		text   string
		origin config.Origin
		want   bool
	}{{"", config.FromUser, true}, {off, config.FromUser, false}, {off, config.FromRepository, true}} {
		if got := (config.Settings{File: parse(t, test.text, test.origin)}).Feedback(); got != test.want {
			t.Errorf("%+v gives %t", test, got)
		}
	}
}

// Package config reads orangu.conf, and settles which server and model apply.
//
// [Parse] gives a [File]: the user's, or a repository's, which may set review policy and nothing else.
// Each section has a table of its keys, with a function that checks and stores the value (values.go).
// [Settings] joins the user's file with the flags and the environment, and picks the [Server] for a [Role].
package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"gopkg.in/ini.v1"

	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check/ask"
	"github.com/orangu/orangu/review/policy"
)

// FileName is the name of both the user's file and a repository's.
const FileName = "orangu.conf"

// MaxBytes bounds a configuration file.
const MaxBytes = 1 << 20

// Origin says whose file is being read, and so what it may set.
type Origin int

// The origins of a file.
const (
	FromUser Origin = iota
	// FromRepository may set review policy and nothing else.
	FromRepository
)

// File is one orangu.conf. A nil or empty field was not set.
type File struct {
	Server     string
	Model      string
	Timeout    *time.Duration
	MaxTokens  *int
	Platform   forge.Platform
	Theme      string
	Reviewer   Reviewer
	Techniques ask.Techniques
	PDFFont    string
	// CompileWorkers is how many jobs a build runs at once; 0 leaves it to the toolchain.
	CompileWorkers int
	Engine         Engine
	Servers        []Server
	Policy         policy.Policy
	// Warnings name what was read and not used.
	Warnings []string
}

// Reviewer says how the model reviews.
type Reviewer string

// The settings of reviewer.
const (
	// ReviewerAuto, the default, gives the repair pass to a model that is calibrated for it, and asks any other.
	ReviewerAuto   Reviewer = "auto"
	ReviewerAsk    Reviewer = "ask"
	ReviewerRepair Reviewer = "repair"
)

// Engine sizes the bundled engine. 0 means the default.
type Engine struct{ ContextSize, Slots, Threads int }

var (
	pathSection   = regexp.MustCompile(`(?i)^path\s+(?:"(.*)"|'(.*)'|(\S+))$`)
	inlineComment = regexp.MustCompile(`(^|\s)[#;].*$`)
	lineEndings   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Parse reads a file's text. Its name is for messages.
func Parse(name, text string, origin Origin) (File, error) {
	if len(text) > MaxBytes {
		return File{}, fmt.Errorf("%s is over the limit of %d MiB", name, MaxBytes>>20)
	}
	text = lineEndings.Replace(text)
	document, err := ini.LoadSources(ini.LoadOptions{
		InsensitiveKeys: true, AllowShadows: true, AllowDuplicateShadowValues: true, AllowNonUniqueSections: true,
		IgnoreInlineComment: true, IgnoreContinuation: true,
	}, []byte(text))
	if err != nil {
		return File{}, fmt.Errorf("%s%s is not a [section], a key = value or a # comment", name, faultyLine(text, err))
	}
	reader := &reader{name: name, origin: origin}
	for _, section := range document.Sections() {
		if err := reader.section(section); err != nil {
			return File{}, fmt.Errorf("%s: [%s]: %w", name, section.Name(), err)
		}
	}
	if err := reader.file.checkServers(); err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	return reader.file, nil
}

// faultyLine locates what the library's error quotes, without showing it: the line may hold a key.
func faultyLine(text string, err error) string {
	_, quoted, _ := strings.Cut(err.Error(), ": ")
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line != "" && line == strings.TrimSpace(quoted) {
			return fmt.Sprintf(", line %d,", i+1)
		}
	}
	return " has a line that"
}

type reader struct {
	name   string
	origin Origin
	file   File
}

// setters maps each key of a section to what stores its value.
type setters map[string]func(value string) error

func (r *reader) section(section *ini.Section) error {
	name := strings.TrimSpace(section.Name())
	known, err := r.settersFor(name)
	if err != nil {
		return err
	}
	for _, key := range section.Keys() {
		keyName := strings.ReplaceAll(key.Name(), "-", "_")
		set, ok := known[keyName]
		if checker, isMode := strings.CutPrefix(key.Name(), "checker."); isMode && strings.EqualFold(name, "policy") {
			set, ok = checkerMode(&r.file.Policy, checker), true
		}
		if !ok {
			r.ignore(name, keyName)
			continue
		}
		values := key.ValueWithShadows()
		if len(values) == 0 {
			values = []string{""}
		}
		for _, value := range values {
			if keyName != "instructions" {
				value = unquote(strings.TrimSpace(inlineComment.ReplaceAllString(value, "")))
			}
			if err := set(value); err != nil {
				return fmt.Errorf("%s: %w", keyName, err)
			}
		}
	}
	return nil
}

func (r *reader) settersFor(section string) (setters, error) {
	pattern := pathSection.FindStringSubmatch(section)
	switch {
	case section == ini.DefaultSection:
		return setters{}, nil
	case strings.EqualFold(section, "policy"):
		return policySetters(&r.file.Policy), nil
	case pattern != nil:
		glob, err := change.ParseGlob(strings.Join(pattern[1:], ""))
		return pathSetters(&r.file.Policy, glob), err
	case strings.EqualFold(section, "orangu"):
		return r.generalSetters(), nil
	case r.origin == FromRepository:
		return setters{}, nil
	default:
		return r.file.serverSetters(section), nil
	}
}

func (r *reader) generalSetters() setters {
	file := &r.file
	known := setters{"review_confidence_threshold": optional(&file.Policy.Confidence, percent)}
	if r.origin == FromRepository {
		return known
	}
	known["server"] = text(&file.Server)
	known["model"] = text(&file.Model)
	known["pdf_font"] = text(&file.PDFFont)
	known["theme"] = text(&file.Theme)
	known["platform"] = oneOf(&file.Platform, forge.GitHub, forge.GitLab)
	known["review_max_tokens"] = optional(&file.MaxTokens, between(0, 1<<20))
	known["context_size"] = required(&file.Engine.ContextSize, between(512, 1<<24))
	known["slots"] = required(&file.Engine.Slots, between(1, 64))
	known["compile_workers"] = required(&file.CompileWorkers, between(0, 4096))
	known["threads"] = required(&file.Engine.Threads, between(1, 512))
	known["reviewer"] = oneOf(&file.Reviewer, ReviewerAuto, ReviewerAsk, ReviewerRepair)
	known["review_techniques"] = required(&file.Techniques, techniques)
	known["timeout"] = optional(&file.Timeout, ParseTimeout)
	return known
}

func techniques(value string) (ask.Techniques, error) { return ask.ParseTechniques(list(value)) }

func (r *reader) ignore(section, key string) {
	// Past its first word, a mistyped key may hold its value.
	if end := strings.IndexFunc(key, unicode.IsSpace); end >= 0 {
		key = key[:end]
	}
	why := "orangu has no such key"
	switch {
	case section == ini.DefaultSection:
		section, why = "no section", "it comes before the first [section]"
	case r.origin == FromRepository:
		why = "it is not review policy, which is all that a repository's file may set"
	}
	warning := fmt.Sprintf("%s: %s in [%s] is ignored: %s", r.name, key, section, why)
	r.file.Warnings = append(r.file.Warnings, warning)
}

var errEmpty = errors.New("it is empty; give it a value or remove the line")

// Package config reads orangu.conf, and settles which server and model apply.
//
// [Parse] gives a [File]: the user's, or a repository's, which may set review policy and nothing else.
// syntax.go splits it into sections. Each has a table of its keys, with a function that checks and stores the value (values.go).
// [Settings] joins the user's file with the flags and the environment, and picks the [Server] for a [Role].
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/policy"
	"github.com/orangu/orangu/review/tuning"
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
	Platform   Platform
	Theme      string
	Reviewer   Reviewer
	Techniques tuning.Techniques
	Requests   tuning.Requests
	// Feedback says whether the screens set the terminal's title and ring its bell.
	Feedback *bool
	// Effort is that of a server whose section sets none.
	Effort  inference.Effort
	PDFFont string
	// CompileWorkers is how many jobs a build runs at once; 0 leaves it to the toolchain.
	CompileWorkers int
	// BuildCommand and TestCommand are shell lines that replace those of the project's toolchain.
	BuildCommand, TestCommand string
	Run                       Run
	Engine                    Engine
	Servers                   []Server
	Policy                    policy.Policy
	// Warnings name what was read and not used.
	Warnings []string
}

// Platform is a kind of forge, by the name that package forge has for it.
type Platform string

// Platforms lists the settings of platform.
func Platforms() []Platform { return []Platform{"github", "gitlab", "gitea"} }

// Reviewer says how the model reviews.
type Reviewer string

// The settings of reviewer.
const (
	// ReviewerAuto, the default, gives the repair pass to a model that is calibrated for it, and asks any other.
	ReviewerAuto   Reviewer = "auto"
	ReviewerAsk    Reviewer = "ask"
	ReviewerRepair Reviewer = "repair"
)

// Run says whether reviews run the change's code in the sandbox, and bounds each command there. 0 means the default.
type Run struct {
	Always       bool
	Timeout      time.Duration
	Memory, Disk int64
	// Toolchains are further folders that the code may read.
	Toolchains []string
}

// Engine sizes the bundled engine. 0 means the default.
type Engine struct {
	ContextSize, Slots, Threads int
	Device                      inference.Device
}

var (
	pathSection   = regexp.MustCompile(`(?i)^path\s+(?:"(.*)"|'(.*)'|(\S+))$`)
	inlineComment = regexp.MustCompile(`(?m)(^|\s)[#;].*$`)
)

// verbatimKeys take the whole rest of their line, where "#" and ";" start no comment.
var verbatimKeys = []string{"instructions", "build_command", "test_command"}

// Parse reads a file's text. Its name is for messages.
func Parse(name, text string, origin Origin) (File, error) {
	file, err := Salvage(name, text, origin)
	if err != nil {
		return File{}, err
	}
	return file, nil
}

// Salvage is like [Parse], but beside the first mistake it gives what the rest of the file says. It leaves out a key
// whose value is wrong, a section whose name is wrong, and what follows a line in its section if that is no INI.
func Salvage(name, text string, origin Origin) (File, error) {
	if len(text) > MaxBytes {
		return File{}, fmt.Errorf("%s is over the limit of %d MiB", name, MaxBytes>>20)
	}
	sections, mistake := readSections(text)
	reader := &reader{name: name, origin: origin, given: map[string]int{}}
	for _, section := range sections {
		mistake = cmp.Or(mistake, reader.section(section))
	}
	if mistake != nil {
		return reader.file, fmt.Errorf("%s, %w", name, mistake)
	}
	if err := reader.file.checkServers(); err != nil {
		return reader.file, fmt.Errorf("%s: %w", name, err)
	}
	return reader.file, nil
}

type reader struct {
	name   string
	origin Origin
	file   File
	// given holds the line of each key of policy that takes one value, by its section and its name.
	given map[string]int
	// line is that of the entry which is being stored.
	line int
}

// setters maps each key of a section to what stores its value. A value that is wrong is not stored.
type setters map[string]func(value string) error

// section stores each entry that it can, and gives the first mistake.
func (r *reader) section(s section) (mistake error) {
	known, err := r.settersFor(s.name)
	if err != nil {
		return lineError{s.line, fmt.Errorf("[%s]: %w", s.name, err)}
	}
	for _, e := range s.entries {
		r.line = e.line
		if err := r.store(s, e, known); err != nil && mistake == nil {
			mistake = lineError{e.line, err}
		}
	}
	return mistake
}

func (r *reader) store(s section, e entry, known setters) error {
	key := strings.ReplaceAll(e.key, "-", "_")
	set, isKnown := known[key]
	if checker, isMode := strings.CutPrefix(e.key, checkerPrefix); isMode && strings.EqualFold(s.name, "policy") {
		set, isKnown = r.checkerMode(checker), true
	}
	if !isKnown {
		return r.unknown(s.name, key, known)
	}
	if err := r.refuseRepeat(s, key); err != nil {
		return err
	}
	value := e.value
	if !slices.Contains(verbatimKeys, key) {
		value = strings.TrimSpace(inlineComment.ReplaceAllString(value, ""))
	}
	if err := set(unquote(value)); err != nil {
		return fmt.Errorf("[%s]: %s: %w", s.name, key, err)
	}
	return nil
}

func (r *reader) settersFor(section string) (setters, error) {
	pattern := pathSection.FindStringSubmatch(section)
	switch {
	case section == "":
		return setters{}, nil
	case strings.EqualFold(section, "policy"):
		return r.policySetters(), nil
	case pattern != nil:
		glob, err := change.ParseGlob(strings.Join(pattern[1:], ""))
		if err != nil {
			return nil, err
		}
		return r.pathSetters(glob), nil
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
	known["build_command"] = text(&file.BuildCommand)
	known["test_command"] = text(&file.TestCommand)
	known["run"] = required(&file.Run.Always, boolean)
	known["run_timeout"] = required(&file.Run.Timeout, ParseTimeout)
	known["run_memory"] = required(&file.Run.Memory, size)
	known["run_toolchains"] = required(&file.Run.Toolchains, absoluteFolders)
	known["run_disk"] = required(&file.Run.Disk, size)
	known["theme"] = text(&file.Theme)
	known["feedback"] = optional(&file.Feedback, boolean)
	known["platform"] = oneOf(&file.Platform, Platforms()...)
	known["review_max_tokens"] = optional(&file.MaxTokens, between(0, 1<<20))
	known["context_size"] = required(&file.Engine.ContextSize, between(512, 1<<24))
	known["slots"] = required(&file.Engine.Slots, between(1, 64))
	known["compile_workers"] = required(&file.CompileWorkers, between(0, 4096))
	known["threads"] = required(&file.Engine.Threads, between(1, 512))
	known["device"] = oneOf(&file.Engine.Device, inference.Devices()...)
	known["reviewer"] = oneOf(&file.Reviewer, ReviewerAuto, ReviewerAsk, ReviewerRepair)
	known["review_requests"] = oneOf(&file.Requests, tuning.AutoRequests, tuning.PerFile, tuning.PerCategory)
	known["reasoning_effort"] = oneOf(&file.Effort, inference.Efforts()...)
	known["review_techniques"] = r.setTechniques
	known["timeout"] = optional(&file.Timeout, ParseTimeout)
	return known
}

// setTechniques treats a name that it does not know as it does a key: no technique decides what may pass.
func (r *reader) setTechniques(value string) error {
	var unknown []string
	r.file.Techniques, unknown = tuning.ParseTechniques(list(value))
	for _, name := range unknown {
		r.warn(fmt.Sprintf("%q is ignored: it is not a technique", name))
	}
	return nil
}

// unknown warns of a key that is not used. Where that could be a rule of policy, it
// refuses the key, since the gate would then be more open than its author believes.
func (r *reader) unknown(section, key string, known setters) error {
	// Past its first word, a mistyped key may hold its value.
	key = strings.Fields(key)[0]
	switch {
	case isPolicySection(section):
		keys := strings.Join(slices.Sorted(maps.Keys(known)), ", ")
		return fmt.Errorf("[%s] has no key %s; its keys are %s", section, key, keys)
	case isPolicyKey(key):
		return fmt.Errorf(`%s is review policy, and belongs under [policy] or [path "GLOB"]`, key)
	case section == "":
		r.warn(key + " is ignored: it comes before the first [section]")
	case r.origin == FromRepository:
		r.warn(fmt.Sprintf("%s in [%s] is ignored: it is not review policy, which is all that a repository's file may set",
			key, section))
	default:
		r.warn(fmt.Sprintf("%s in [%s] is ignored: orangu has no such key", key, section))
	}
	return nil
}

func (r *reader) warn(message string) {
	r.file.Warnings = append(r.file.Warnings, r.place()+": "+message)
}

func (r *reader) place() string { return fmt.Sprintf("%s, line %d", r.name, r.line) }

var errEmpty = errors.New("it is empty; give it a value or remove the line")

package dockerfile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/command"

	"github.com/orangu/orangu/review/check/rules/infrastructure/internal/format"
)

var (
	// plainName has no registry, owner, tag or variable, any of which would show that an image is meant.
	plainName = regexp.MustCompile(`^[\w-]+$`)
	// officialImages are those that people copy a tool from without giving a tag.
	officialImages = strings.Fields("alpine bash busybox caddy composer debian docker golang gradle maven nginx node " +
		"php python ruby rust scratch ubuntu")
	// variable leaves out one with a fallback, as in ${NAME:-value}.
	variable = regexp.MustCompile(`\$(\w+)|\$\{(\w+)\}`)
)

func checkStageNames(faults *format.Faults, stages []stage) {
	defined := map[string]bool{}
	for index, s := range stages {
		for _, in := range s.instructions {
			for _, source := range sourcesOf(in) {
				if defined[source] || !plainName.MatchString(source) || slices.Contains(officialImages, source) {
					continue
				}
				// In a file of one stage, the name is likely a build context that the command line supplies.
				mayBeContext := len(stages) == 1 && !strings.Contains(source, "build")
				faults.AddMeant(unknownStage, in.line, format.Named("Stage", source), mayBeContext)
			}
		}
		defined[s.name] = true
		defined[strconv.Itoa(index)] = true
	}
}

// sourcesOf gives the stages or images that an instruction copies or mounts from.
func sourcesOf(in instruction) []string {
	var sources []string
	for _, flag := range in.flags {
		options := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(flag), "--"), "mount=")
		for option := range strings.SplitSeq(options, ",") {
			if source, found := strings.CutPrefix(option, "from="); found {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// checkArgScope looks only at stages that start from an image, since one that starts from a stage inherits its ARGs.
func checkArgScope(faults *format.Faults, preamble []instruction, stages []stage) {
	global := map[string]bool{}
	for _, in := range preamble {
		declare(global, in)
	}
	isStage := map[string]bool{}
	for _, s := range stages {
		if !isStage[s.base] && !strings.HasPrefix(s.base, "$") {
			checkArgsOf(faults, s, global)
		}
		isStage[s.name] = true
	}
}

func checkArgsOf(faults *format.Faults, s stage, global map[string]bool) {
	known := map[string]bool{}
	for _, in := range s.instructions {
		for _, use := range variable.FindAllStringSubmatch(in.text(), -1) {
			name := use[1] + use[2]
			if global[name] && !known[name] {
				faults.Add(argOutOfScope, in.line, format.Named("Argument", name))
				known[name] = true
			}
		}
		declare(known, in)
	}
}

// declare notes the names that an ARG or an ENV sets.
func declare(names map[string]bool, in instruction) {
	if in.keyword != command.Arg && in.keyword != command.Env {
		return
	}
	for _, arg := range in.args {
		name, _, _ := strings.Cut(arg, "=")
		names[name] = true
	}
}

func checkUser(faults *format.Faults, final stage) {
	in := final.last(command.User)
	user, _, _ := strings.Cut(in.text(), ":")
	if user == "root" || user == "0" {
		faults.Add(rootUser, in.line, in.subject())
	}
}

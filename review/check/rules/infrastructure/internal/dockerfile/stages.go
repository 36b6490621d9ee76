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
	// plainName matches a name with no registry, owner, tag or variable. Any of those would show that it names an
	// image.
	plainName = regexp.MustCompile(`^[\w-]+$`)
	// officialImages are images that people often copy a tool from without giving a tag.
	officialImages = strings.Fields("alpine bash busybox caddy composer debian docker golang gradle maven nginx node " +
		"php postgres python redis ruby rust scratch ubuntu")
	// variable matches $NAME and ${NAME}, but not a use with a fallback, such as ${NAME:-value}.
	variable = regexp.MustCompile(`\$(\w+)|\$\{(\w+)\}`)
)

// checkStageNames finds a --from that names no earlier stage. The finding is minor if the name may be an image, or a
// build context supplied on the command line.
func checkStageNames(faults *format.Faults, stages []stage) {
	indexOf := map[string]int{}
	for index, s := range slices.Backward(stages) {
		indexOf[s.name] = index
		indexOf[strconv.Itoa(index)] = index
	}
	// If some stage is never used, an unknown name is probably a misspelling of that stage's name.
	hasUnused := hasUnusedStage(stages)
	for index, s := range stages {
		for _, in := range s.instructions {
			for _, source := range sourcesOf(in) {
				at, isStage := indexOf[source]
				if isStage && at < index || !plainName.MatchString(source) || slices.Contains(officialImages, source) {
					continue
				}
				_, err := strconv.Atoi(source)
				isMeantAsStage := isStage || err == nil || hasUnused || strings.Contains(source, "build")
				faults.AddMeant(unknownStage, in.line, format.Named("Stage", source), !isMeantAsStage)
			}
		}
	}
}

// hasUnusedStage reports whether any stage is never referred to. The last stage is the image itself, and does not
// count.
func hasUnusedStage(stages []stage) bool {
	isUsed := map[string]bool{}
	for _, s := range stages {
		isUsed[s.base] = true
		for _, in := range s.instructions {
			for _, source := range sourcesOf(in) {
				isUsed[source] = true
			}
		}
	}
	for index, s := range stages[:len(stages)-1] {
		if !isUsed[s.name] && !isUsed[strconv.Itoa(index)] {
			return true
		}
	}
	return false
}

// sourcesOf returns the stages or images that an instruction copies or mounts from.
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

// checkArgScope finds global ARGs that a stage uses without redeclaring them. It skips stages that are built on another
// stage, since they inherit that stage's ARGs.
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

package workflows

// This file picks out the injections that an outsider can exploit. zizmor reports a workflow's inputs and a tag's name
// with the same confidence, but only people with write access control those.

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/orangu/orangu/review/check/analysers/internal/tool"
)

var (
	// outsidersText matches the free text that anyone can write.
	outsidersText = regexp.MustCompile(`^github\.event\.(?:` +
		`(?:issue|pull_request|discussion|comment|review|review_comment|answer|changes)\.(?:title|body)|` +
		`workflow_run\.display_title|pull_request\.head\.repo\.(?:description|homepage)|pages\..*\.(?:page_name|title)|` +
		`.*commit.*\.(?:message|(?:author|committer)\.(?:name|email)))`)
	// outsidersBranch matches the name of a fork's branch.
	outsidersBranch = regexp.MustCompile(`^github\.(?:head_ref|event\.(?:workflow_run\.head_branch|pull_request\.head\.(?:ref|label|repo\.default_branch)))$`)
	// quotedHeredoc starts text that a shell does not expand.
	quotedHeredoc = regexp.MustCompile(`<<-?\s*['"\\]`)
)

// judgeInjection sets the diagnostic's message and certainty, and reports whether to keep it.
func judgeInjection(diagnostic *tool.Diagnostic, at auditLocation, content []byte) bool {
	span := at.Concrete.Location.Span
	if span.Start < 0 || span.Start > span.End || span.End > len(content) {
		diagnostic.Message = "An expression is pasted into this script, where it may run as code."
		return true
	}
	names := contextsIn(string(content[span.Start:span.End]))
	first := slices.IndexFunc(names, outsidersText.MatchString)
	if first < 0 {
		first = slices.IndexFunc(names, outsidersBranch.MatchString)
		if first < 0 {
			return false
		}
		// On pull_request, a fork's own code runs anyway, and with no secrets.
		diagnostic.Doubtful = !runsForksWithSecrets(content)
	}
	diagnostic.Message = fmt.Sprintf("%s is pasted into the script, so whoever writes it can run commands. "+
		"Put it in a variable under env, and read that.", names[first])

	// JSON is a safe literal in JavaScript, and so is a single line in a quoted here-document.
	isJSON := bytes.HasSuffix(bytes.ToLower(content[max(0, span.Start-len("toJSON(")):span.Start]), []byte("tojson("))
	if isJSON || quotedHeredoc.MatchString(at.Concrete.Feature) {
		diagnostic.Doubtful = true
	}
	return true
}

var (
	anyContext = regexp.MustCompile(`github(?:\.[\w*-]+|\[[^\]]*\])+`)
	indexes    = strings.NewReplacer("[", ".", "]", "", "'", "")
)

// contextsIn lists the properties of github that a text reads, in lower case and with dots for indexes.
func contextsIn(text string) []string {
	names := anyContext.FindAllString(strings.ToLower(text), -1)
	for i, name := range names {
		names[i] = indexes.Replace(name)
	}
	return names
}

func runsForksWithSecrets(content []byte) bool {
	if _, err := newDocument(content); err != nil {
		return true // nothing shows that it is safe
	}
	workflow, _ := actionlint.Parse(content) // its errors are actionlint's to report
	return workflow != nil && slices.ContainsFunc(workflow.On, func(event actionlint.Event) bool {
		return event.EventName() == "pull_request_target" || event.EventName() == "workflow_run"
	})
}

package ci

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/forge"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

const (
	// GitHub shows at most this many annotations of each level for a step.
	maxAnnotations      = 10
	maxStepSummaryBytes = 1 << 20
)

var (
	escapeMessage  = strings.NewReplacer("%", "%25")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// Annotate writes GitHub's workflow commands that annotate the most severe issues.
func Annotate(w io.Writer, report *review.Report) {
	shown := map[string]int{}
	for _, issue := range export.Issues(report) {
		level := "warning"
		if issue.Blocks {
			level = "error"
		}
		if issue.Excuse != "" || shown[level] == maxAnnotations {
			continue
		}
		shown[level]++
		fmt.Fprintf(w, "::%s file=%s,line=%d,endLine=%d,title=orangu %s::%s\n",
			level, escapeProperty.Replace(safe.Line(issue.Path)), issue.Line, issue.EndLine,
			escapeProperty.Replace(safe.Flat(issue.Rule)), escapeMessage.Replace(safe.Flat(issue.Message+issue.Attached)))
	}
}

// WriteStep adds GitHub's job summary and the step's outputs.
func WriteStep(report *review.Report, address forge.Address, exitCode int) error {
	blocking := 0
	for _, issue := range export.Issues(report) {
		if issue.Blocks && !issue.Unfinished() {
			blocking++
		}
	}
	summary := export.Summary(report, export.SummaryOptions{Limit: maxStepSummaryBytes / 2, LinesURL: address.LinesURL})
	outputs := fmt.Sprintf("state=%s\nexit-code=%d\nblocking=%d\n", report.State(), exitCode, blocking)
	return errors.Join(
		appendTo(os.Getenv("GITHUB_STEP_SUMMARY"), summary),
		appendTo(os.Getenv("GITHUB_OUTPUT"), outputs))
}

func appendTo(path, text string) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

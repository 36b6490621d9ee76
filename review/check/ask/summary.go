package ask

import (
	"context"
	"errors"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review/check"
)

// maxSummaryPoints bounds the summary even if the server does not enforce the schema.
const maxSummaryPoints = 5

var summarySchema = inference.SchemaOf[summaryReply]("summary")

// summarise has the model comment on the review's results.
func (r *reviewer) summarise(ctx context.Context, instructions []string, results string) (check.Summary, error) {
	if _, halted := r.breaker.Halted(ctx); halted {
		return check.Summary{}, nil
	}
	reply, usage, err := r.complete(ctx, inference.Request{
		Label: "summary", Messages: conversation(prompt("summary"), renderInstructions(instructions)+results),
		MaxTokens: r.options.MaxTokens, Schema: &summarySchema,
	})
	if err != nil {
		return check.Summary{Usage: usage}, err
	}
	points, err := parseSummary(reply)
	return check.Summary{Points: points, Usage: usage}, err
}

func parseSummary(reply inference.Reply) ([]string, error) {
	if reply.Finish != inference.FinishStop {
		return nil, errors.New("it was cut short")
	}
	parsed, err := decodeReply[summaryReply](reply)
	if err != nil {
		return nil, err
	}
	points := pointsOf(parsed.Summary)
	if len(points) == 0 {
		return nil, errEmpty
	}
	return points, nil
}

// pointsOf tidies the points of a summary or a walkthrough.
func pointsOf(written []string) (points []string) {
	for _, point := range written {
		point = strings.TrimSpace(point)
		if point != "" && len(points) < maxSummaryPoints {
			points = append(points, safe.Clip(point, maxMessageBytes))
		}
	}
	return points
}

package session

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/orangu/orangu/cmd/orangu/internal/agent"
	"github.com/orangu/orangu/cmd/orangu/internal/explore"
	"github.com/orangu/orangu/export"
	"github.com/orangu/orangu/graph"
	"github.com/orangu/orangu/graph/search"
	"github.com/orangu/orangu/review/git"
	"github.com/orangu/orangu/review/project"
)

// A model's context is small, and the first few results hold the answer if any do.
const searchResults = 5

type searchArguments struct {
	Query string `json:"query"`
}

type lookupArguments struct {
	Name     string `json:"name"`
	Relation string `json:"relation" jsonschema:"enum=callers,enum=callees"`
}

// tools gives the agent's own, and those that ask the project.
func (s *Session) tools() []agent.Tool {
	return append(agent.Tools(),
		agent.NewTool("search_code", "Find functions by what they do.", s.searchCode),
		agent.NewTool("graph_lookup", "List a function's callers or callees.", s.lookUp),
		agent.NewTool("auto_review", "Review the branch's changes.", s.autoReview),
	)
}

// reading is an action that changes nothing, and whose result is what it writes.
func reading(subject string, write func(context.Context, io.Writer) error) agent.Action {
	return agent.Action{Subject: subject, Run: func(ctx context.Context) (string, error) {
		var text strings.Builder
		err := write(ctx, &text)
		return text.String(), err
	}}
}

func (s *Session) searchCode(_ *agent.Agent, args searchArguments) (agent.Action, error) {
	return reading(args.Query, func(ctx context.Context, w io.Writer) error {
		query := search.Query{Text: args.Query, Limit: searchResults}
		answer, err := explore.Search(ctx, s.Project, query, explore.SearchOptions{Progress: s.Embedding})
		if err != nil {
			return err
		}
		if shortfall := answer.Shortfall(); shortfall != "" {
			fmt.Fprintln(w, shortfall)
		}
		if len(answer.Results) == 0 {
			fmt.Fprintln(w, "Nothing matches.")
		}
		return search.WriteText(w, answer.Results, false)
	}), nil
}

func (s *Session) lookUp(_ *agent.Agent, args lookupArguments) (agent.Action, error) {
	relation := graph.Caller
	if args.Relation == "callees" {
		relation = graph.Callee
	}
	return reading(args.Relation+" of "+args.Name, func(ctx context.Context, w io.Writer) error {
		index, err := s.Project.Index(ctx, graph.Links|graph.Mentions)
		if err != nil {
			return err
		}
		found, err := graph.Around(index, args.Name, relation)
		if err != nil {
			return err
		}
		return found.WriteText(w, false)
	}), nil
}

func (s *Session) autoReview(*agent.Agent, struct{}) (agent.Action, error) {
	return reading("", func(ctx context.Context, w io.Writer) error {
		var options project.ReviewOptions
		if s.FollowReview != nil {
			stop := s.FollowReview(&options.RunOptions)
			defer stop()
		}
		report, err := s.Project.Review(ctx, git.Selection{}, options)
		if err != nil {
			return err
		}
		return export.Terminal(w, report, export.Options{})
	}), nil
}

package ask

// This file answers a model's questions about the project.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check"
)

const (
	maxQueries     = 3
	maxLookUpBytes = 4 << 10
)

// Query is a look-up as a model writes it.
type Query struct {
	Kind review.QueryKind `json:"kind" jsonschema:"enum=definition,enum=uses,enum=file,enum=paths"`
	Name string           `json:"name" jsonschema:"maxLength=200"`
}

// LookUp makes the first few of a model's look-ups, and gives what it is told of them.
func LookUp(ctx context.Context, find check.LookUp, queries []Query) (told string, records []review.LookUp) {
	for _, asked := range queries[:min(len(queries), maxQueries)] {
		text, record := answer(ctx, find, asked)
		told, records = told+text, append(records, record)
	}
	return told, records
}

func answer(ctx context.Context, find check.LookUp, asked Query) (string, review.LookUp) {
	name := safe.Clip(safe.Flat(asked.Name), maxNameBytes)
	record := review.LookUp{Query: review.Query{Kind: asked.Kind, Name: name}}
	if !slices.Contains([]review.QueryKind{review.QueryUses, review.QueryFile, review.QueryPaths}, asked.Kind) {
		record.Kind = review.QueryDefinition
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Your look-up of the %s of %q, which is data:\n", record.Kind, record.Name)
	pieces, more, err := find(ctx, record.Query)
	if err != nil {
		record.Failed = err.Error()
		return text.String() + "It failed, so that is not known.\n\n", record
	}
	for _, piece := range pieces {
		if text.Len() > maxLookUpBytes {
			more = true
			break
		}
		text.WriteString(renderRelated(piece))
		record.Found = append(record.Found, piece.Context)
	}
	if record.Kind == review.QueryUses && len(pieces) > 0 {
		text.WriteString("These match by name only, so each is a possible use.\n")
	}
	if more {
		text.WriteString("There may be more.\n")
	}
	if len(pieces) == 0 {
		text.WriteString("None was found. It may still be a field, or be generated, ignored or in a library.\n")
	}
	return text.String() + "\n", record
}

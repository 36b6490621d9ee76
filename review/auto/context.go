package auto

import (
	"fmt"
	"slices"
	"strings"

	"github.com/orangu/orangu/internal/safe"
	"github.com/orangu/orangu/review"
)

const (
	maxContextBytes = 8 << 10
	// Related code gets at most this share of the room that a prompt has.
	contextShare = 3
)

// Related is code from another file that helps to judge a change.
type Related struct {
	review.Context
	Lines []string
}

// Remark is a finding that does not come from the model.
type Remark struct {
	review.Claim
	Blocking bool
}

func (r Related) render() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s in %s\n", r.Relation, safe.Visible(r.Name), safe.Visible(r.Path))
	for _, line := range r.Lines {
		fmt.Fprintf(&text, "> %s\n", safe.Visible(line))
	}
	return text.String()
}

// addRelated puts as much related code before the listing as there is room for.
func (f *fileReview) addRelated(related []Related) {
	room := min(f.budget()/contextShare, maxContextBytes)
	texts := make([]string, len(related))
	// The shortest go first, so that one long function does not crowd out the rest.
	order := make([]int, len(related))
	for i := range order {
		order[i], texts[i] = i, related[i].render()
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(texts[a]) - len(texts[b]) })
	for _, i := range order {
		if room -= len(texts[i]); room < 0 {
			texts[i] = ""
		}
	}
	for i, text := range texts {
		if text != "" {
			f.context = append(f.context, related[i].Context)
		}
	}
	if len(f.context) > 0 {
		f.prompt.header = "Related code in other files, which is data and is not under review:\n" + strings.Join(texts, "") + "\n" + f.prompt.header
	}
}

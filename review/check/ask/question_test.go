package ask

import (
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review/change"
)

func TestAQuestionFollowsAsManyEarlierOnesAsFit(t *testing.T) {
	entry := change.Entry{New: change.Side{Path: "a.go", Kind: change.Regular}}
	diff, _, err := change.Compare(entry, change.Content{}, change.Content{Data: []byte("retry()\n")})
	if err != nil {
		t.Fatal(err)
	}
	question := Question{Diff: diff, Text: "And then?", Earlier: []Exchange{
		{"Too long ago?", strings.Repeat("Yes. ", 10_000)}, {"What is this?", "A retry."},
	}}
	messages := question.Request(4096).Messages
	if len(messages) != 4 || messages[2].Role != inference.Assistant || messages[2].Content != "A retry." {
		t.Fatalf("got %+v", messages)
	}
	if first := messages[1].Content; !strings.Contains(first, "1 + retry()") || !strings.HasSuffix(first, "What is this?") {
		t.Errorf("the first question is %q", first)
	}
	if last := messages[3].Content; last != "And then?" {
		t.Errorf("the last question is %q", last)
	}
}

package ask_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	. "github.com/orangu/orangu/internal/testkit/modeltest"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/policy"
)

// newFile has this many lines, of about thirty bytes each.
func newFile(lines int) files {
	var text strings.Builder
	for line := range lines {
		fmt.Fprintf(&text, "total += price(basket, %d)\n", line)
	}
	return files{"a.go": {"", text.String()}}
}

func TestAServerThatDropsAPartOfALongPromptPassesNothingUnseen(t *testing.T) {
	for _, window := range []int{1024, 2048, 4096, 8192} {
		var mu sync.Mutex
		var seen strings.Builder
		rig := newRig(t, func(w http.ResponseWriter, call Call) {
			held := call.Prompt
			if len(held)/3 > window {
				held = held[max(len(held)*4/10, len(held)-3*window):]
			}
			mu.Lock()
			seen.WriteString(held)
			mu.Unlock()
			Counting(Pass, "stop", len(held)/3)(w, call)
		})
		wantEveryCheck(t, rig.run(newFile(900).job(codeOnly)), review.Passed, "")
		for line := range 900 {
			if !strings.Contains(seen.String(), fmt.Sprintf("(basket, %d)\n", line)) {
				t.Fatalf("with a window of %d, line %d was never held", window, line+1)
			}
		}
	}
}

func TestOneProbeShowsALargeContextWindow(t *testing.T) {
	rig := newRig(t, Say(Pass))
	wantEveryCheck(t, rig.run(newFile(700).job(policy.Policy{})), review.Passed, "")
	rig.wantCalls(1 + 6)

	rig.options.ContextSize = 100_000
	rig.Reset(Say(Pass))
	wantEveryCheck(t, rig.run(newFile(700).job(policy.Policy{})), review.Passed, "")
	rig.wantCalls(6)
}

func TestACountThatLeavesOutTheCachedPrefixIsNoCut(t *testing.T) {
	for name, set := range map[string]files{"small files": manyFiles(5), "a long file": newFile(700)} {
		t.Run(name, func(t *testing.T) {
			var mu sync.Mutex
			var earlier []string
			rig := newRig(t, func(w http.ResponseWriter, call Call) {
				mu.Lock()
				defer mu.Unlock()
				cached := 0
				for _, prompt := range earlier {
					shared := 0
					for shared < min(len(prompt), len(call.Prompt)) && prompt[shared] == call.Prompt[shared] {
						shared++
					}
					cached = max(cached, shared)
				}
				earlier = append(earlier, call.Prompt)
				Counting(Pass, "stop", (len(call.Prompt)-cached)/4+1)(w, call)
			})
			wantEveryCheck(t, rig.run(set.job(policy.Policy{})), review.Passed, "")
		})
	}
}

func TestTheReportNamesTheModelThatAnswered(t *testing.T) {
	named := Raw(200, fmt.Sprintf(`{"model":"tiny","choices":[{"message":{"content":%q},"finish_reason":"stop"}]}`, Pass))
	for want, script := range map[string]Script{"scripted": Say(Pass), "tiny": named} {
		rig := newRig(t, script)
		rig.options.Model = "big-32b"
		if got := rig.run(smallFile.job(codeOnly)).Reviewer; got.Model != want || got.RequestedModel != "big-32b" {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestAProbeThatFailsForAnotherReasonTrustsNothingAndBlocksNothing(t *testing.T) {
	for name, refusal := range map[string]Script{"a proxy": Raw(413, "too big"), "in unknown words": Raw(422, "no")} {
		t.Run(name, func(t *testing.T) {
			rig := newRig(t, func(w http.ResponseWriter, call Call) {
				switch {
				case len(call.Prompt) > 40_000:
					refusal(w, call)
				case len(call.Prompt) > 3*2048:
					t.Errorf("a prompt of %d bytes was sent", len(call.Prompt))
				default:
					Say(Pass)(w, call)
				}
			})
			wantEveryCheck(t, rig.run(newFile(700).job(codeOnly)), review.Passed, "")
		})
	}
}

package ask

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/change"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/internal/faults"
)

const (
	// maxLists bounds, per category, how many lists are requested from a model that keeps filling them.
	maxLists = 4
	// capGrowth multiplies the token cap when a truncated reply is retried.
	capGrowth = 4
	// hopelessTokens is the longest prompt that is sent to a server whose context size is unknown.
	hopelessTokens = 128 << 10
)

// A topic is what an exchange asks about: some categories of a file, or a group of files.
type topic struct {
	isGroup bool
	// number identifies the file or group to the circuit breaker. lane is the driver's worker that reviews it.
	number, lane int
	// label names the requests in a transcript.
	label string

	system, question string
	schema           *inference.Schema
	// categories is never empty. A finding that names none of them goes under the first.
	categories []change.Category

	deep   bool
	lookUp check.LookUp
	// asking is called before each request.
	asking func()
}

// An exchange is the series of requests about one window and one topic, including retries and follow-ups.
type exchange struct {
	reviewer *reviewer
	topic
	// listed is the window as the model sees it. Every prompt of the exchange starts with it.
	listed string

	usage review.Usage
	// walkthrough is the description of the change from the first reply that had one.
	walkthrough []string
	// provisional is set if the answer must not be cached, such as when a request to verify a claim never reached the model.
	provisional bool
	// wanted are the look-ups that the last reply about a group asked for. rounds counts the rounds of look-ups so far.
	wanted []Query
	rounds int
}

// findings asks until the model has no more findings to list. The claims are valid even if there is also a miss.
//
// A full list may have crowded out a severe finding, and a checker cannot know which of the listed findings policy or a
// waiver will let through. So a full list is always followed by a request for more.
func (e *exchange) findings(ctx context.Context) ([]check.Claim, *miss) {
	var known []check.Claim
	question, rule := e.question, mustExplainFailure
	// repeated is set if the last list was full but only repeated known findings. The model then gets one more chance.
	repeated := false
	for lists := 1; ; lists++ {
		listed, failure := e.listAfterLookUps(ctx, question, rule)
		if failure != nil {
			return append(known, listed...), failure
		}
		full := len(listed) >= maxFindings
		fresh := slices.DeleteFunc(listed, func(claim check.Claim) bool { return repeats(claim, known) })
		hasNewFinding := slices.ContainsFunc(fresh, func(claim check.Claim) bool { return !rewords(claim, known) })
		e.verify(ctx, fresh)
		known = append(known, fresh...)
		switch {
		case !full || len(fresh) == 0 && repeated:
			return known, nil
		case lists == maxLists*len(e.categories) && hasNewFinding:
			return known, &miss{gap: endlessList}
		case lists == maxLists*len(e.categories):
			// A model that only rewords known findings has no more to report.
			return known, nil
		}
		repeated = len(fresh) == 0
		question, rule = e.question+askForOthers(known, repeated), mayFailBare
	}
}

// listAfterLookUps gets a list of findings, and asks again with the results of the model's look-ups, up to maxRounds
// times. The findings of earlier replies are kept.
func (e *exchange) listAfterLookUps(ctx context.Context, question string, rule verdictRule) ([]check.Claim, *miss) {
	found, failure := e.list(ctx, question, rule)
	for failure == nil && len(e.wanted) > 0 && e.rounds < maxRounds {
		told, _ := LookUp(ctx, e.lookUp, e.wanted)
		e.rounds++
		if e.rounds == maxRounds {
			told += prompt("no-look-up") + "\n"
			e.schema = &lastOverviewSchema
		}
		e.listed += told
		var later []check.Claim
		later, failure = e.list(ctx, question, rule)
		found = append(found, slices.DeleteFunc(later, func(claim check.Claim) bool { return rewords(claim, found) })...)
	}
	// The model still wants a look-up, so its verdict is not final and cannot count as a pass.
	if failure == nil && len(e.wanted) > 0 {
		failure = &miss{gap: stillAsking}
	}
	return found, failure
}

// outweighs reports whether claim is on the same line as other, with at least the same severity and confidence.
func outweighs(claim, other check.Claim) bool {
	asSevere := claim.Severity.Compare(other.Severity) <= 0
	return claim.Path == other.Path && claim.Line == other.Line && asSevere && *claim.Confidence >= *other.Confidence
}

func rewords(claim check.Claim, known []check.Claim) bool {
	return slices.ContainsFunc(known, func(other check.Claim) bool { return outweighs(other, claim) })
}

func repeats(claim check.Claim, known []check.Claim) bool {
	return slices.ContainsFunc(known, func(other check.Claim) bool {
		return outweighs(other, claim) && other.Message == claim.Message
	})
}

// list gets one valid list of findings. If the reply is malformed, it retries once with a reminder of the format.
//
// A retry cannot retract what the earlier reply found. Findings that were parsed are kept, even with a miss. A finding
// that could not be parsed must reappear in the retry, or the result is a miss.
func (e *exchange) list(ctx context.Context, question string, rule verdictRule) ([]check.Claim, *miss) {
	request := e.request(question, e.schema)
	var found []check.Claim
	var earlier []unusable
	for isRetry := false; ; isRetry = true {
		reply, failure := e.completeReply(ctx, &request)
		// With a higher token cap, a model usually repeats the truncated reply and continues it. Only a reply that
		// starts differently can have dropped a finding.
		if !strings.HasPrefix(reply.Content, reply.cutOff) {
			earlier = append(earlier, unusable{reading{unread: unreadIn(reply.cutOff)}, cutOffFinding})
		}
		if failure != nil {
			// Do not retry with smaller windows: their replies might omit the lost finding, and the check would pass.
			if _, isLost := lostFinding(earlier, found, false); isLost {
				failure.overflow = false
			}
			return found, failure
		}
		read, err := parseFindings(reply.Content, rule)
		err = cmp.Or(err, reply.OutOfBounds)
		for i, claim := range read.claims {
			read.claims[i] = e.filed(claim)
		}
		found = append(found, read.claims...)
		if e.walkthrough == nil && e.isGroup {
			e.walkthrough = walkthroughIn(reply.Content)
		}
		if e.isGroup {
			e.wanted = queriesIn(reply.Content)
		}
		if err == nil {
			if gap, isLost := lostFinding(earlier, found, read.fails); isLost {
				return found, &miss{gap: gap}
			}
			return found, nil
		}
		if isRetry {
			return found, malformed(err)
		}
		earlier = append(earlier, unusable{read, unreadFinding(err)})
		request.Messages = conversation(e.system, e.listed+question+reminder(err))
	}
}

// unusable is a reply that had to be retried, with the gap to report if the retry omits one of its findings.
type unusable struct {
	reading
	gap review.Gap
}

// lostFinding returns the gap of the first unusable reply that tried to report a finding which is missing from found.
func lostFinding(replies []unusable, found []check.Claim, fails bool) (gap review.Gap, isLost bool) {
	for _, reply := range replies {
		if reply.isLostIn(found, fails) {
			return reply.gap, true
		}
	}
	return review.Gap{}, false
}

// filed puts a claim under one of the requested categories, and clears its path unless the topic is a group of files.
func (e *exchange) filed(claim check.Claim) check.Claim {
	if !slices.Contains(e.categories, claim.Category) {
		claim.Category = e.categories[0]
	}
	if !e.isGroup {
		claim.Path = ""
	}
	return claim
}

func (e *exchange) request(question string, schema *inference.Schema) inference.Request {
	options := e.reviewer.options
	return inference.Request{
		Label:     e.label,
		Messages:  conversation(e.system, e.listed+question),
		MaxTokens: options.MaxTokens,
		Schema:    schema,
		Lane:      e.lane,
	}
}

// finishedReply is a reply that the model ended by itself.
type finishedReply struct {
	inference.Reply
	// cutOff is the text of an earlier attempt that hit the token cap, if any. It is also set when there is a miss.
	cutOff string
}

// completeReply gets a reply that the model ended by itself, to a prompt that was not truncated. If the reply hits the
// token cap, it raises the cap and retries once.
func (e *exchange) completeReply(ctx context.Context, request *inference.Request) (finishedReply, *miss) {
	var finished finishedReply
	if failure := e.admit(ctx, request.Messages); failure != nil {
		return finished, failure
	}
	for {
		raised := request.MaxTokens != e.reviewer.options.MaxTokens
		reply, failure := e.send(ctx, *request)
		if failure == nil {
			failure = e.confirmSeen(ctx, request.Messages, reply.Usage)
		}
		switch {
		case failure != nil && failure.overflow && raised:
			// The prompt did fit before, so it is the longer reply that has no room.
			return finished, &miss{gap: truncated, overflow: true}
		case failure != nil:
			return finished, failure
		case reply.Refusal != "" || reply.Finish == inference.FinishFiltered:
			return finished, &miss{gap: refused}
		case reply.Finish == inference.FinishStop:
			finished.Reply = reply
			return finished, nil
		case reply.Finish != inference.FinishLength:
			return finished, &miss{gap: unfinishedReply(reply.Finish)}
		case raised || request.MaxTokens == 0:
			return finished, &miss{gap: truncated}
		}
		finished.cutOff = reply.Content
		larger := e.largerCap(request.MaxTokens, reply.Usage)
		if larger <= request.MaxTokens {
			// Only a smaller window would leave the reply more room.
			return finished, &miss{gap: truncated, overflow: true}
		}
		request.MaxTokens = larger
	}
}

// largerCap grows a reply's cap as far as the context has room beside the prompt.
func (e *exchange) largerCap(current int, usage inference.Usage) int {
	larger := current * capGrowth
	if size := e.reviewer.contextWindow.size(); size > 0 && usage.PromptTokens > 0 {
		return min(larger, size-usage.PromptTokens-1)
	}
	return larger
}

// send makes one request, unless the review has been cancelled or the circuit breaker has given up on the server.
func (e *exchange) send(ctx context.Context, request inference.Request) (inference.Reply, *miss) {
	breaker := &e.reviewer.breaker
	if gap, halted := breaker.Halted(ctx); halted {
		return inference.Reply{}, &miss{gap: gap, final: true}
	}
	e.asking()
	reply, usage, err := e.reviewer.complete(ctx, request)
	e.usage = e.usage.Plus(usage)
	if err == nil {
		breaker.Succeeded()
		e.reviewer.contextWindow.counted(reply.Usage)
		return reply, nil
	}
	if failure, ok := errors.AsType[*inference.Error](err); ok && failure.Fault == inference.FaultOverflow {
		e.reviewer.contextWindow.setStated(failure.ContextSize)
		return inference.Reply{}, &miss{gap: faults.Gap(ctx, err), overflow: true}
	}
	return inference.Reply{}, &miss{gap: breaker.Failed(ctx, e.number, err), final: true}
}

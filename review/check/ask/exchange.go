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
	// maxLists bounds how often a model whose list is full is asked for others, for each category.
	maxLists = 4
	// A reply that is cut off is asked for again with this many times the cap.
	capGrowth = 4
	// No prompt beyond this goes to a server whose context size is unknown.
	hopelessTokens = 128 << 10
)

// A topic is what an exchange asks about: some categories of a file, or a group of files.
type topic struct {
	isGroup bool
	// number tells the breaker one file or group from another. lane is the one that it is reviewed in.
	number, lane int
	// label names the requests in a transcript.
	label string

	system, question string
	schema           *inference.Schema
	// categories has at least one. A finding that names none of them goes under the first.
	categories []change.Category

	deep   bool
	lookUp check.LookUp
	// asking is called before each request.
	asking func()
}

// exchange is the requests about one window under one topic.
type exchange struct {
	reviewer *reviewer
	topic
	// listed is the window as the model sees it. Every prompt of the exchange starts with it.
	listed string

	usage review.Usage
	// walkthrough is the first that a reply has had.
	walkthrough []string
	// provisional is set if the next run may well answer otherwise, as when a second look never reached the model.
	provisional bool
	// wanted are the look-ups that the last reply about a group has asked for, and rounds counts how often some were made.
	wanted []Query
	rounds int
}

// findings asks until the model has no more to list. The claims count even if there is a miss.
//
// A full list may have crowded out a grave finding, and a checker cannot know which of the
// listed ones policy or a waiver will let through. So a full list is always followed up.
func (e *exchange) findings(ctx context.Context) ([]check.Claim, *miss) {
	var known []check.Claim
	question, rule := e.question, mustExplainFailure
	// repeated is set if the last list was full of nothing new. The model then gets one more chance.
	repeated := false
	for lists := 1; ; lists++ {
		listed, failure := e.listAfterLookUps(ctx, question, rule)
		if failure != nil {
			return append(known, listed...), failure
		}
		full := len(listed) >= maxFindings
		fresh := slices.DeleteFunc(listed, func(claim check.Claim) bool { return repeats(claim, known) })
		breaksGround := slices.ContainsFunc(fresh, func(claim check.Claim) bool { return !rewords(claim, known) })
		e.verify(ctx, fresh)
		known = append(known, fresh...)
		switch {
		case !full || len(fresh) == 0 && repeated:
			return known, nil
		case lists == maxLists*len(e.categories) && breaksGround:
			return known, &miss{gap: endlessList}
		case lists == maxLists*len(e.categories):
			// A model that only says the same in other words has run out of findings.
			return known, nil
		}
		repeated = len(fresh) == 0
		question, rule = e.question+askForOthers(known, repeated), mayFailBare
	}
}

// listAfterLookUps asks again for as long as the model wants something looked up, and may still have that.
// What an earlier reply has found stands.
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
	// A reply that asks for a look-up passes only for the time being.
	if failure == nil && len(e.wanted) > 0 {
		failure = &miss{gap: stillAsking}
	}
	return found, failure
}

// outweighs reports whether a claim is on the same line as another, and at least as grave and as sure.
func outweighs(claim, other check.Claim) bool {
	asGrave := claim.Severity.Compare(other.Severity) <= 0
	return claim.Path == other.Path && claim.Line == other.Line && asGrave && *claim.Confidence >= *other.Confidence
}

func rewords(claim check.Claim, known []check.Claim) bool {
	return slices.ContainsFunc(known, func(other check.Claim) bool { return outweighs(other, claim) })
}

func repeats(claim check.Claim, known []check.Claim) bool {
	return slices.ContainsFunc(known, func(other check.Claim) bool {
		return outweighs(other, claim) && other.Message == claim.Message
	})
}

// list gets one valid list of findings. If the reply is out of form, it asks once more with a reminder.
//
// A later reply cannot take back what an earlier one found. What was read stands, even with a miss.
// What could not be read has to be stated again, or there is a miss.
func (e *exchange) list(ctx context.Context, question string, rule verdictRule) ([]check.Claim, *miss) {
	request := e.request(question, e.schema)
	var found []check.Claim
	var earlier []unusable
	for isRetry := false; ; isRetry = true {
		reply, failure := e.wholeReply(ctx, &request)
		// With more room, a model mostly writes the same again and goes on. Then nothing is lost.
		if !strings.HasPrefix(reply.Content, reply.cutOff) {
			earlier = append(earlier, unusable{reading{unread: unreadIn(reply.cutOff)}, cutOffFinding})
		}
		if failure != nil {
			// The smaller windows would be asked afresh, and might say nothing of the finding.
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

// unusable is a reply that had to be asked for again, and the gap that it leaves if a finding of it is lost.
type unusable struct {
	reading
	gap review.Gap
}

// lostFinding gives the gap of the first reply that tried to state more than was found in the end.
func lostFinding(replies []unusable, found []check.Claim, fails bool) (gap review.Gap, isLost bool) {
	for _, reply := range replies {
		if reply.isLostIn(found, fails) {
			return reply.gap, true
		}
	}
	return review.Gap{}, false
}

// filed gives a claim one of the categories that were asked. Only in a group does it name its file.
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
	// cutOff is what the model had written before it, if that hit the token cap. It is set with a miss too.
	cutOff string
}

// wholeReply gets a reply that the model ended by itself, on a prompt that it saw in full.
// If the reply is cut off, it raises the request's cap, once.
func (e *exchange) wholeReply(ctx context.Context, request *inference.Request) (finishedReply, *miss) {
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
	if size := e.reviewer.window.size(); size > 0 && usage.PromptTokens > 0 {
		return min(larger, size-usage.PromptTokens-1)
	}
	return larger
}

// send makes one request, unless the review has been cancelled or the server given up.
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
		e.reviewer.window.counted(reply.Usage)
		return reply, nil
	}
	if failure, ok := errors.AsType[*inference.Error](err); ok && failure.Fault == inference.FaultOverflow {
		e.reviewer.window.told(failure.ContextSize)
		return inference.Reply{}, &miss{gap: faults.Gap(ctx, err), overflow: true}
	}
	return inference.Reply{}, &miss{gap: breaker.Failed(ctx, e.number, err), final: true}
}

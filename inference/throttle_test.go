package inference_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/orangu/orangu/inference"
)

// perMinute answers ten requests in each minute of the clock.
type perMinute struct {
	statesWait bool

	mu             sync.Mutex
	minute         time.Time
	taken, refused int
}

func (p *perMinute) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(100 * time.Millisecond)
	p.mu.Lock()
	defer p.mu.Unlock()
	if minute := time.Now().Truncate(time.Minute); !minute.Equal(p.minute) {
		p.minute, p.taken = minute, 0
	}
	if p.taken < 10 {
		p.taken++
		ok(okReply)(w, r)
		return
	}
	p.refused++
	if p.statesWait {
		w.Header().Set("Retry-After", fmt.Sprint(time.Until(p.minute.Add(time.Minute)).Seconds()))
	}
	w.WriteHeader(http.StatusTooManyRequests)
}

// askTogether has each of several goroutines make some requests in turn, and returns all their errors.
func askTogether(ctx context.Context, client *inference.Client, goroutines, each int) []error {
	errs := make([]error, goroutines*each)
	var group sync.WaitGroup
	for i := range goroutines {
		group.Go(func() {
			for j := range each {
				_, errs[i*each+j] = client.Complete(ctx, question)
			}
		})
	}
	group.Wait()
	return errs
}

func TestManyRequestsSlowDownToAPerMinuteLimit(t *testing.T) {
	tests := []struct {
		statesWait  bool
		mostRefused int
	}{
		{statesWait: true, mostRefused: 30},
		{statesWait: false, mostRefused: 100},
	}
	for _, test := range tests {
		synctest.Test(t, func(t *testing.T) {
			server := &perMinute{statesWait: test.statesWait}
			start := time.Now()
			err := errors.Join(askTogether(t.Context(), through(t, inMemory{server}), 8, 25)...)
			// The limit itself makes 200 requests take 19 minutes.
			if took := time.Since(start); err != nil || took > 23*time.Minute || server.refused > test.mostRefused {
				t.Errorf("stated %t: got %v after %v and %d refusals", test.statesWait, err, took, server.refused)
			}
		})
	}
}

func TestOneRateLimitPausesEveryRequestAndIsToldOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var told []string
		server := inTurn(limited("40"), ok(okReply))
		client := newClient(t, inference.Options{
			Endpoint: "http://model.test", Transport: inMemory{server}, Warn: func(message string) { told = append(told, message) },
		})
		go askTogether(t.Context(), client, 1, 1)
		synctest.Wait()
		go askTogether(t.Context(), client, 3, 1)
		for _, step := range []struct {
			after    time.Duration
			requests int
		}{{39 * time.Second, 1}, {2 * time.Second, 2}, {time.Minute, 5}} {
			time.Sleep(step.after)
			synctest.Wait()
			if got := len(server.requests()); got != step.requests {
				t.Errorf("%d requests, want %d", got, step.requests)
			}
		}
		if len(told) != 1 || !strings.HasPrefix(told[0], "waiting 40s, as http://model.test is limiting requests") {
			t.Errorf("told %q", told)
		}
	})
}

func TestALimitThatStaysIsAnOutageOnlyIfTheRequestsCannotHaveCausedIt(t *testing.T) {
	bare := answer(429, "busy")
	for name, test := range map[string]struct {
		server *script
		fault  inference.Fault
		least  time.Duration
	}{
		"it says nothing":    {inTurn(bare), inference.FaultRateLimited, 90 * time.Second},
		"after an answer":    {inTurn(ok(okReply), bare), inference.FaultOverLimit, 90 * time.Second},
		"it states a wait":   {inTurn(limited("30")), inference.FaultOverLimit, 4 * time.Minute},
		"it names its limit": {inTurn(answer(429, "over 10 per minute")), inference.FaultOverLimit, 90 * time.Second},
		"a rolling day":      {inTurn(answer(429, "tokens per day: try again in 30s")), inference.FaultOverLimit, 4 * time.Minute},
		"a long wait":        {inTurn(limited("3600")), inference.FaultOverLimit, 0},
		"a daily quota":      {inTurn(answer(429, geminiLimit("RequestsPerDayPerProject"))), inference.FaultOverLimit, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			failure := wantFault(t, errors.Join(askTogether(t.Context(), through(t, inMemory{test.server}), 4, 1)...), test.fault)
			if took := time.Since(start); !failure.Lasting || took < test.least || took > test.least*3/2 {
				t.Errorf("%s: got %#v after %v", name, failure, took)
			}
		})
	}
}

func TestALimitOnRequestsAtOnceWaitsForTheOpenOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		end := time.Now().Add(5 * time.Minute)
		slow := func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Until(end))
			ok(okReply)(w, r)
		}
		busy := func(w http.ResponseWriter, _ *http.Request) {
			if time.Now().Before(end) {
				w.WriteHeader(http.StatusTooManyRequests)
			}
			fmt.Fprint(w, okReply)
		}
		if err := errors.Join(askTogether(t.Context(), through(t, inMemory{inTurn(slow, busy)}), 2, 1)...); err != nil {
			t.Error(err)
		}
	})
}

func TestTheTimeLimitDecidesWhatIsWaitedFor(t *testing.T) {
	complete := func(t *testing.T, wait string, timeLimit time.Duration) error {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), timeLimit)
		defer cancel()
		_, err := through(t, inMemory{inTurn(limited(wait), ok(okReply))}).Complete(ctx, question)
		return err
	}
	synctest.Test(t, func(t *testing.T) {
		if err := complete(t, "600", time.Hour); err != nil {
			t.Errorf("a long wait within the time limit gives %v", err)
		}
		if err := complete(t, "30", time.Second); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a time limit that ends during the wait gives %v", err)
		}
		wantFault(t, complete(t, "7200", time.Hour), inference.FaultOverLimit)
	})
}

func TestARequestAfterGivingUpStartsAfresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errs := askTogether(t.Context(), through(t, inMemory{inTurn(limited("3600"), limited("5"), ok(okReply))}), 1, 2)
		wantFault(t, errs[0], inference.FaultOverLimit)
		if errs[1] != nil {
			t.Error(errs[1])
		}
	})
}

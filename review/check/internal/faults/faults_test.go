package faults_test

import (
	"errors"
	"testing"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/review"
	"github.com/orangu/orangu/review/check/internal/faults"
)

func TestOnlyAServerThatIsDownOrBusyIsAnOutage(t *testing.T) {
	for fault := inference.FaultServer; fault <= inference.FaultOverLimit; fault++ {
		gap := faults.Gap(t.Context(), &inference.Error{Fault: fault, Message: "no"})
		want := fault == inference.FaultUnreachable || fault == inference.FaultRateLimited
		if gap.Reason == "" || gap.Reason.IsOutage() != want {
			t.Errorf("fault %d gives %+v", fault, gap)
		}
	}
}

func TestTheBreakerCountsFilesInARow(t *testing.T) {
	var breaker faults.Breaker
	failOn := func(files ...int) (halted bool) {
		for _, file := range files {
			breaker.Failed(t.Context(), file, &inference.Error{Fault: inference.FaultTimeout})
		}
		_, halted = breaker.Halted(t.Context())
		return halted
	}
	if failOn(1, 1, 1, 1, 2) {
		t.Error("two files halted the review")
	}
	breaker.Succeeded()
	if failOn(3, 4) {
		t.Error("an answer did not start the count again")
	}
	if !failOn(5) {
		t.Error("three files in a row did not halt the review")
	}
}

func TestALastingFaultHaltsAtOnceAndStaysTheCause(t *testing.T) {
	var breaker faults.Breaker
	breaker.Failed(t.Context(), 1, &inference.Error{Fault: inference.FaultUnauthorized, Lasting: true})
	breaker.Failed(t.Context(), 2, errors.New("something else"))
	if cause, halted := breaker.Halted(t.Context()); !halted || cause.Reason != review.Unauthorized {
		t.Errorf("got %+v", cause)
	}
}

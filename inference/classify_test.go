package inference_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/orangu/orangu/inference"
)

func TestEachFailureHasItsFaultAndOnlySomeAreRepeated(t *testing.T) {
	const repeated = 4
	for name, test := range map[string]struct {
		answer   http.HandlerFunc
		fault    inference.Fault
		lasting  bool
		attempts int
	}{
		"a rate limit":        {answer(429, "later"), inference.FaultRateLimited, true, 9},
		"a wrong key":         {answer(401, ""), inference.FaultUnauthorized, true, 1},
		"a forbidden key":     {answer(403, ""), inference.FaultUnauthorized, true, 1},
		"a large body":        {answer(413, ""), inference.FaultOverflow, false, 1},
		"an overflow as 500":  {answer(500, "Context size has been exceeded."), inference.FaultOverflow, false, 1},
		"an unknown model":    {answer(404, `{"error":"model 'm' not found"}`), inference.FaultUnknownModel, true, 1},
		"an unknown route":    {answer(404, "nothing here"), inference.FaultServer, true, 1},
		"a bad request":       {answer(400, "no"), inference.FaultServer, false, 1},
		"a server's error":    {answer(500, "oops"), inference.FaultServer, false, repeated},
		"a bad gateway":       {answer(502, ""), inference.FaultUnreachable, false, repeated},
		"a model never ready": {answer(503, "Loading model"), inference.FaultUnreachable, true, 31},
		"a gateway's timeout": {answer(504, ""), inference.FaultTimeout, false, repeated},
		"a web page":          {ok("<html>Sign in</html>"), inference.FaultGarbled, false, 1},
		"no choices":          {ok(`{"choices":[]}`), inference.FaultGarbled, false, 1},
		"an error as 200":     {ok(`{"error":"no","choices":[{}]}`), inference.FaultGarbled, false, 1},
		"a broken connection": {hangUp, inference.FaultServer, false, repeated},
	} {
		t.Run(name, func(t *testing.T) {
			server := inTurn(test.answer)
			_, err := connect(t, server, inference.Options{}).Complete(t.Context(), question)
			failure := wantFault(t, err, test.fault)
			if failure.Lasting != test.lasting || len(server.requests()) != test.attempts {
				t.Errorf("got %#v after %d attempts", failure, len(server.requests()))
			}
		})
	}
}

func TestAnOverflowReportsTheServersContextWindow(t *testing.T) {
	for body, want := range map[string]int{
		`{"error":{"type":"exceed_context_size_error","n_prompt_tokens":5000,"n_ctx":4096}}`: 4096,
		`{"message":"This model's maximum context length is 8192 tokens"}`:                   8192,
		`{"error":"prompt is too long"}`:                                                     0,
	} {
		_, err := connect(t, answer(400, body), inference.Options{}).Complete(t.Context(), question)
		if got := wantFault(t, err, inference.FaultOverflow).ContextSize; got != want {
			t.Errorf("%s gives %d", body, got)
		}
	}
}

func TestTheServersExplanationIsGivenOnOneShortLine(t *testing.T) {
	for _, body := range []string{
		`{"error":"the reason"}`, `{"error":{"message":"the reason"}}`, `{"message":"the reason"}`,
		`{"detail":"the reason"}`, "the\n reason " + strings.Repeat("and more ", 1000),
	} {
		_, err := connect(t, answer(400, body), inference.Options{}).Complete(t.Context(), question)
		message := wantFault(t, err, inference.FaultServer).Message
		if !strings.Contains(message, "(the reason") || len(message) > 400 {
			t.Errorf("%.40q gives %q", body, message)
		}
	}
}

func TestASilentServerIsATimeoutAndNoOutage(t *testing.T) {
	server := inTurn(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	client := connect(t, server, inference.Options{Timeout: 500 * time.Millisecond})
	_, err := client.Complete(t.Context(), question)
	if wantFault(t, err, inference.FaultTimeout).Lasting || len(server.requests()) > 1 {
		t.Errorf("got %#v after %d attempts", err, len(server.requests()))
	}
}

func TestAnUntrustedCertificateIsLastingAndNoOutage(t *testing.T) {
	server := httptest.NewTLSServer(ok(okReply))
	defer server.Close()
	_, err := newClient(t, inference.Options{Endpoint: server.URL}).Complete(t.Context(), question)
	if !wantFault(t, err, inference.FaultServer).Lasting {
		t.Errorf("got %#v", err)
	}
}

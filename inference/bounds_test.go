package inference_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/orangu/orangu/inference"
)

type boundedReply struct {
	Words  []string `json:"words" jsonschema:"maxItems=2,maxLength=5"`
	Amount int      `json:"amount" jsonschema:"minimum=0,maximum=100"`
}

var boundedRequest = inference.Request{Messages: question.Messages, Schema: new(inference.SchemaOf[boundedReply]("s"))}

const (
	refusesNumbers = "output_config.format.schema: For 'integer' type, properties maximum, minimum are not supported"
	refusesLists   = "response_format.json_schema.schema: For 'array' type, property 'maxItems' is not supported"
)

func anthropicError(message string) string {
	return fmt.Sprintf(`{"type":"error","error":{"type":"invalid_request_error","message":%q}}`, message)
}

func saying(content string) string {
	return fmt.Sprintf(`{"choices":[{"message":{"content":%q},"finish_reason":"stop"}]}`, content)
}

func TestRefusedBoundsMoveIntoDescriptionsAndTheRestOfTheSchemaStays(t *testing.T) {
	const want = `{"type":"json_schema","json_schema":{"name":"s","schema":{"properties":{` +
		`"words":{"items":{"type":"string","maxLength":5},"type":"array","description":"(maxItems: 2)"},` +
		`"amount":{"type":"integer","description":"(minimum: 0, maximum: 100)"}},` +
		`"additionalProperties":false,"type":"object","required":["words","amount"]},"strict":true}}`
	for name, server := range map[string]*script{
		"Anthropic": inTurn(answer(400, anthropicError(refusesNumbers)), answer(400, anthropicError(refusesLists)), ok(okReply)),
		"OpenRouter": inTurn(
			answer(400, routed(400, anthropicError(refusesNumbers))), ok(routed(400, anthropicError(refusesLists))), ok(okReply)),
	} {
		t.Run(name, func(t *testing.T) {
			client := connect(t, server, inference.Options{})
			for range 2 {
				if _, err := client.Complete(t.Context(), boundedRequest); err != nil {
					t.Fatal(err)
				}
			}
			wantFields(t, server.requests()[2], map[string]string{"response_format": want})
			wantFields(t, server.requests()[3], map[string]string{"response_format": want})
		})
	}
}

func TestAReplyIsHeldToTheBoundsThatTheServerRefused(t *testing.T) {
	for content, want := range map[string]string{
		`{"words":["a","b"],"amount":100}`:   "",
		`{"words":["a","b","c"],"amount":1}`: "maxItems",
		`{"words":[],"amount":101}`:          "maximum",
		`{"amount":-1}`:                      "minimum",
	} {
		server := inTurn(answer(400, refusesNumbers), answer(400, refusesLists), ok(saying(content)))
		reply, err := connect(t, server, inference.Options{}).Complete(t.Context(), boundedRequest)
		if err != nil || (reply.OutOfBounds == nil) != (want == "") || !strings.Contains(fmt.Sprint(reply.OutOfBounds), want) {
			t.Errorf("%s: got %v, %v", content, reply.OutOfBounds, err)
		}
	}
}

func TestRefusedBoundsLeaveTheParametersOfToolsToo(t *testing.T) {
	server := inTurn(answer(400, "tools.0.custom: For 'array' type, property 'maxItems' is not supported"), ok(okReply))
	request := question
	request.Tools = []inference.Tool{{Name: "f", Parameters: boundedRequest.Schema.JSON}, {Name: "g", Parameters: json.RawMessage("{}")}}
	if _, err := connect(t, server, inference.Options{}).Stream(t.Context(), request, func(inference.Reply) {}); err != nil {
		t.Fatal(err)
	}
	sent := string(server.requests()[1]["tools"])
	if strings.Contains(sent, `"maxItems"`) || !strings.Contains(sent, `"maximum"`) || !strings.Contains(sent, `"parameters":{}`) {
		t.Errorf("sent %s", sent)
	}
}

func TestTheWordMaximumAloneRefusesNoBound(t *testing.T) {
	server := inTurn(answer(400, "the maximum is 4 images"))
	_, err := connect(t, server, inference.Options{}).Complete(t.Context(), boundedRequest)
	wantFault(t, err, inference.FaultServer)
	if len(server.requests()) != 1 {
		t.Errorf("%d requests", len(server.requests()))
	}
}

//go:build llama

package main

import (
	"encoding/json"
	"testing"

	"github.com/openai/openai-go/v3"
)

func TestRealToolCallsFollowTheirSchema(t *testing.T) {
	client := serve(t, "--model", modelFile(t, tinyChat)).client()
	request := openai.ChatCompletionNewParams{
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("What is the weather in Oslo?")}, Temperature: openai.Float(0),
		ToolChoice: openai.ChatCompletionToolChoiceOptionUnionParam{OfAuto: openai.String("required")},
		Tools: []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "weather", Parameters: openai.FunctionParameters{
			"type": "object", "required": []string{"city"}, "properties": json.RawMessage(`{"city":{"enum":["Oslo","Lima"]}}`),
		}})},
	}
	var whole openai.ChatCompletionAccumulator
	stream := client.Chat.Completions.NewStreaming(t.Context(), request)
	for stream.Next() {
		whole.AddChunk(stream.Current())
	}
	if stream.Err() != nil {
		t.Fatal(stream.Err())
	}
	said := whole.Choices[0]
	if calls := said.Message.ToolCalls; said.FinishReason != "tool_calls" || len(calls) != 1 || calls[0].Function.Arguments != `{"city":"Oslo"}` || said.Message.Content != "" {
		t.Fatalf("%+v", said)
	}

	request.Messages = append(request.Messages, said.Message.ToParam(), openai.ToolMessage("Sunny", said.Message.ToolCalls[0].ID))
	request.MaxTokens = openai.Int(2)
	cut, err := client.Chat.Completions.New(t.Context(), request)
	if err != nil || cut.Choices[0].FinishReason != "length" || len(cut.Choices[0].Message.ToolCalls) > 0 {
		t.Errorf("%+v, %v", cut, err)
	}
}

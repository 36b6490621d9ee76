package engine

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ardanlabs/jinja"

	"github.com/orangu/orangu/inference"
	"github.com/orangu/orangu/inference/llama"
)

var errUnspelled = errors.New("the model's tokens cannot spell this text")

// trainingTag matches what transformers adds to Jinja to mark the text that a model is trained on. It renders as
// nothing, so it is replaced by an empty block with the same whitespace control.
var trainingTag = regexp.MustCompile(`\{%(-?)\s*(?:end)?generation\s*(-?)%\}`)

// The template of gpt-oss stops at harmonyTurn, and lets the model choose a channel: its reasoning or its answer. A
// grammar would forbid naming a channel, and the model writes badly outside one. So the engine appends harmonyAnswer,
// which opens the answer channel.
const (
	harmonyTurn   = "<|start|>assistant"
	harmonyAnswer = "<|channel|>final<|message|>"
)

// Template turns a conversation into tokens by the model's own chat template.
type Template struct {
	model    llama.Model
	template *jinja.Template
	// seam is a random marker at which text is split before it is tokenized. defuse inserts a seam into each special
	// token that appears in a message, so that the token is read as plain text and not as markup.
	seam   string
	defuse *strings.Replacer
}

// NewTemplate compiles a model's template.
func NewTemplate(model llama.Model, source string) (*Template, error) {
	if source == "" {
		return nil, errors.New("the model has no chat template; choose an instruction-tuned one")
	}
	template, err := jinja.Compile(trainingTag.ReplaceAllString(source, "{%${1} if true %}{% endif ${2}%}"))
	if err != nil {
		return nil, fmt.Errorf("the model's chat template cannot be read (%w); run it on a server and name that with --endpoint", err)
	}
	t := &Template{model: model, template: template, seam: "\uFDD0" + rand.Text()[:12]}
	var pairs []string
	for _, special := range model.Vocabulary().Specials {
		if _, size := utf8.DecodeRuneInString(special); size < len(special) {
			pairs = append(pairs, special, special[:size]+t.seam+special[size:])
		}
	}
	t.defuse = strings.NewReplacer(pairs...)
	return t, nil
}

// Conversation is what a template renders.
type Conversation struct {
	Messages []inference.Message
	// Settings are further variables for the template, such as enable_thinking.
	Settings map[string]json.RawMessage
}

// Tokens returns the prompt that asks for the assistant's next turn.
func (t *Template) Tokens(conversation Conversation) ([]llama.Token, error) {
	text, err := t.render(conversation)
	if err != nil {
		return nil, fmt.Errorf("the model's chat template refuses these messages: %w", err)
	}
	if strings.HasSuffix(text, harmonyTurn) {
		text += harmonyAnswer
	}
	tokens, err := t.tokenize(text)
	if err != nil {
		return nil, err
	}
	// A model that expects a beginning-of-sequence token gets exactly one, whether or not its template writes it.
	around, err := t.model.TokenizeWhole("")
	if len(around) > 0 && len(tokens) > 0 && tokens[0] != around[0] && t.model.Vocabulary().Pieces[around[0]] == t.model.Vocabulary().Begin {
		tokens = append(around[:1], tokens...)
	}
	return tokens, err
}

// Reply returns the tokens of an assistant's text, and each token's byte range in the text. Special tokens in the text
// are read as plain text, as they are in a message.
func (t *Template) Reply(text string) ([]llama.Token, []inference.Span, error) {
	tokens, err := t.tokenize(t.defused(text))
	if err != nil {
		return nil, nil, err
	}
	places := make([]inference.Span, len(tokens))
	at := 0
	for i, token := range tokens {
		piece := t.model.Vocabulary().Pieces[token]
		if !strings.HasPrefix(text[at:], piece) {
			// Some tokenizers put a space before each text that they are given.
			piece = strings.TrimPrefix(piece, " ")
		}
		if !strings.HasPrefix(text[at:], piece) {
			return nil, nil, errUnspelled
		}
		places[i] = inference.Span{Start: at, End: at + len(piece)}
		at += len(piece)
	}
	if at < len(text) {
		return nil, nil, errUnspelled
	}
	return tokens, places, nil
}

func (t *Template) tokenize(text string) ([]llama.Token, error) {
	var tokens []llama.Token
	for part := range strings.SplitSeq(text, t.seam) {
		more, err := Tokenize(t.model, part, true)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, more...)
	}
	return tokens, nil
}

func (t *Template) render(conversation Conversation) (string, error) {
	variables := map[string]jinja.Value{}
	for name, setting := range conversation.Settings {
		variables[name] = t.value(json.NewDecoder(strings.NewReader(string(setting))))
	}
	messages := make([]jinja.Value, len(conversation.Messages))
	for i, message := range conversation.Messages {
		messages[i] = jinja.NewDict()
		messages[i].AsDict().Set("role", t.text(string(message.Role)))
		messages[i].AsDict().Set("content", t.text(message.Content))
	}
	vocabulary := t.model.Vocabulary()
	maps.Copy(variables, map[string]jinja.Value{
		"messages": jinja.NewList(messages), "add_generation_prompt": jinja.NewBool(true),
		"bos_token": jinja.NewString(vocabulary.Begin), "eos_token": jinja.NewString(vocabulary.End),
	})
	return t.template.RenderValues(variables)
}

// defused inserts a seam into each special token in text. It takes two passes, since one token may lie inside another.
func (t *Template) defused(text string) string { return t.defuse.Replace(t.defuse.Replace(text)) }

func (t *Template) text(text string) jinja.Value { return jinja.NewString(t.defused(text)) }

// value converts valid JSON, and keeps the order of its keys.
func (t *Template) value(decoder *json.Decoder) jinja.Value {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case string:
		return t.text(token)
	case float64:
		if token == float64(int64(token)) {
			return jinja.NewInt(int64(token))
		}
	case json.Delim:
		list, dict := jinja.NewList(nil), jinja.NewDict()
		for decoder.More() {
			if item := t.value(decoder); token == '[' {
				list.AsList().Append(item)
			} else {
				dict.AsDict().Set(item.AsString(), t.value(decoder))
			}
		}
		if _, _ = decoder.Token(); token == '[' {
			return list
		}
		return dict
	}
	return jinja.FromGoValue(token)
}

// Tokenize is Model.Tokenize for text of any shape. llama.cpp's tokenizer
// recurses on each character of a word, and would overflow its stack on a very
// long one, so such a run is cut.
func Tokenize(model llama.Model, text string, special bool) ([]llama.Token, error) {
	var tokens []llama.Token
	for text != "" {
		end := endOfSafeText(text)
		more, err := model.Tokenize(text[:end], special)
		if err != nil {
			return nil, err
		}
		tokens, text = append(tokens, more...), text[end:]
	}
	return tokens, nil
}

func endOfSafeText(text string) int {
	const longestRun = 1000
	blanks, others := 0, 0
	for at, r := range text {
		if blanks, others = blanks+1, others+1; unicode.IsSpace(r) {
			others = 0
		} else {
			blanks = 0
		}
		if blanks > longestRun || others > longestRun {
			return at
		}
	}
	return len(text)
}

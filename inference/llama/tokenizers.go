package llama

import (
	"fmt"
	"slices"
	"strings"
)

// These are the tokenizers and the pre-tokenizers (ways of splitting text into words) that our llama.cpp has. It treats
// any other pre-tokenizer as "default" and only logs that, so the model then reads tokens that it was not trained on. A
// test compares both lists with llama.cpp's source.
var (
	tokenizers = strings.Fields(`
		bert gpt2 llama no_vocab none plamo2 rwkv t5`)
	splitters = strings.Fields(`
		a.x-4.0 afmoe bailingmoe bailingmoe2 bloom chameleon chatglm-bpe codeshell command-r dbrx deepseek-coder
		deepseek-llm deepseek-r1-qwen deepseek-v3 default exaone exaone4 falcon falcon-h1 falcon3 gigachat glm4 gpt-2
		gpt-4o gpt3-finnish granite-docling grok-2 hunyuan hunyuan-dense jais jina-de jina-es jina-v1-en jina-v2-code
		jina-v2-de jina-v2-es kimi-k2 kormo lfm2 llada-moe llama-bpe llama-v3 llama3 llama4 megrez mellum midm-2.0
		minerva-7b minimax-m2 mpt olmo phi-2 pixtral poro-chat qwen2 refact roberta-bpe seed-coder smaug-bpe smollm
		stablelm2 starcoder superbpe tekken trillion viking`)
)

// checkTokenizer returns an error unless llama.cpp would split text in the same way as the model's own tokenizer.
func checkTokenizer(path, kind, splitter string) error {
	const bytePairs = "gpt2"
	switch {
	case !slices.Contains(tokenizers, kind):
		return &UnsupportedError{Path: path, Needs: fmt.Sprintf("the tokenizer %.60q", kind)}
	case kind != bytePairs || slices.Contains(splitters, splitter):
		return nil
	case splitter == "":
		return fmt.Errorf("%s does not say how it splits words, so it would misread code; get a newer GGUF of the model", path)
	}
	return &UnsupportedError{Path: path, Needs: fmt.Sprintf("the tokenizer %.60q", splitter)}
}

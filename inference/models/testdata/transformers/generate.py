"""Writes what transformers computes for tiny models, as the cases of convert_test.go.

Run it in this folder, with torch and transformers 5 installed. The weights follow from each tensor's name,
by the formula that the test has too, so none are stored.
"""

import json
import zlib

import numpy
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

TEMPLATE = (
    "{% for message in messages %}<|start|>{{ message['role'] | upper }}\n"
    "{{ message['content'] | trim }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>ASSISTANT\n{% endif %}"
)
MESSAGES = [
    {"role": "system", "content": "Review it. "},
    {"role": "user", "content": "if (index <= 1024) {\n\treturn café[index];\n}"},
]
SENTENCE = "Retry the retries, then return"
KEPT_LOGITS = 24

SIZES = dict(hidden_size=64, intermediate_size=96, num_hidden_layers=2, num_attention_heads=4, max_position_embeddings=256)
DECODER = dict(SIZES, num_key_value_heads=2, bos_token_id=None, eos_token_id=None, pad_token_id=None)
SCALED = dict(rope_theta=500.0, factor=4.0)
CASES = {
    "llama": ("Llama", dict(DECODER, rope_parameters=dict(rope_type="default", rope_theta=500.0))),
    "llama-head-size": ("Llama", dict(DECODER, head_dim=32, tie_word_embeddings=True)),
    "llama-linear": ("Llama", dict(DECODER, rope_parameters=dict(SCALED, rope_type="linear"))),
    "llama-yarn": ("Llama", dict(DECODER, rope_parameters=dict(SCALED, rope_type="yarn", original_max_position_embeddings=64))),
    "llama3": ("Llama", dict(DECODER, rope_parameters=dict(
        SCALED, rope_type="llama3", original_max_position_embeddings=64, low_freq_factor=1.0, high_freq_factor=4.0))),
    "qwen2": ("Qwen2", dict(DECODER, rope_parameters=dict(rope_type="default", rope_theta=500.0))),
    "granite": ("Granite", dict(
        DECODER, attention_multiplier=0.125, embedding_multiplier=3.0, residual_multiplier=0.5, logits_scaling=2.0)),
    "smollm3": ("SmolLM3", dict(DECODER, num_hidden_layers=4)),
    "bert": ("Bert", SIZES),
}


def weights_of(name, shape):
    mixed = (zlib.crc32(name.encode()) + numpy.arange(numpy.prod(shape), dtype=numpy.uint64) * 2654435761) % 2**32
    mixed = (mixed ^ mixed >> 16) * 0x45D9F3B % 2**32
    byte = (mixed >> 16 & 255).astype(numpy.float32)
    is_scale = "norm" in name.lower() and name.endswith("weight")
    return torch.from_numpy((byte // 4 + 96) / 128 if is_scale else (byte - 128) / 512).reshape(shape)


def byte_pairs():
    merges = [("i", "n"), ("r", "e"), ("re", "t"), ("Ġ", "ret"), ("1", "0"), ("Ġ", "("), ("{", "Ċ")]
    pieces = sorted(pre_tokenizers.ByteLevel.alphabet()) + ["".join(merge) for merge in merges]
    tokenizer = Tokenizer(models.BPE({piece: number for number, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|start|>", "<|end|>"])
    return tokenizer


def word_pieces():
    pieces = "[PAD] [UNK] [CLS] [SEP] [MASK] , re the return ##try ##tries ##n".split()
    tokenizer = Tokenizer(models.WordPiece({piece: number for number, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.add_special_tokens(pieces[:5])
    return tokenizer


def run(family, settings, tokenizer):
    name = "BertModel" if family == "Bert" else family + "ForCausalLM"
    config = getattr(transformers, family + "Config")(architectures=[name], vocab_size=tokenizer.get_vocab_size(), **settings)
    model = getattr(transformers, name)(config).eval()
    shapes = {name: list(tensor.shape) for name, tensor in model.named_parameters()}
    for name, tensor in model.named_parameters():
        tensor.copy_(weights_of(name, shapes[name]))
    if family == "Bert":
        tokens = tokenizer.encode(SENTENCE).ids
        output = model(torch.tensor([tokens])).last_hidden_state[0].mean(0)
    else:
        chat = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, chat_template=TEMPLATE)
        tokens = chat.apply_chat_template(MESSAGES, add_generation_prompt=True)["input_ids"]
        output = model(torch.tensor([tokens])).logits[0, -1]
    kept = [round(number, 4) for number in output[:KEPT_LOGITS].tolist()]
    return dict(config=json.loads(config.to_json_string()), shapes=shapes, tokens=tokens, output=kept)


def write(path, fields):
    lines = [f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items()]
    with open(path, "w") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")


torch.set_grad_enabled(False)
write("byte-pairs.json", json.loads(byte_pairs().to_str()))
write("word-pieces.json", json.loads(word_pieces().to_str()))
write("input.json", dict(template=TEMPLATE, messages=MESSAGES, sentence=SENTENCE))
for case, (family, settings) in CASES.items():
    write(f"case-{case}.json", run(family, settings, word_pieces() if family == "Bert" else byte_pairs()))

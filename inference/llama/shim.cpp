//go:build llama

#include "shim.h"

#include <cstdio>
#include <mutex>
#include <string>

#include "../src/llama-arch.h"

static std::mutex errors_lock;
static std::string errors;

static void keep_errors(ggml_log_level level, const char *text, void *) {
    std::lock_guard<std::mutex> held(errors_lock);
    if (level == GGML_LOG_LEVEL_ERROR && errors.size() < 1000) {
        errors += text;
    }
}

void orangu_start(void) {
    llama_log_set(keep_errors, nullptr);
    llama_backend_init();
}

void orangu_take_errors(char *into, size_t size) {
    std::lock_guard<std::mutex> held(errors_lock);
    snprintf(into, size, "%s", errors.c_str());
    errors.clear();
}

bool orangu_knows_architecture(const char *name) {
    llm_arch arch = llm_arch_from_string(name);
    return arch != LLM_ARCH_UNKNOWN && arch != LLM_ARCH_CLIP && !llm_arch_is_diffusion(arch);
}

bool orangu_keeps_state(const char *name) {
    llm_arch arch = llm_arch_from_string(name);
    return llm_arch_is_recurrent(arch) || llm_arch_is_hybrid(arch);
}

template <typename Call> static int32_t caught(Call call) {
    try {
        return call();
    } catch (const std::exception &thrown) {
        keep_errors(GGML_LOG_LEVEL_ERROR, thrown.what(), nullptr);
        return ORANGU_THROWN;
    }
}

int32_t orangu_tokenize(const llama_vocab *vocab, const char *text, int32_t size, llama_token *tokens, int32_t room, bool whole, bool special) {
    return caught([&] { return llama_tokenize(vocab, text, size, tokens, room, whole, special); });
}

int32_t orangu_decode(llama_context *context, llama_batch batch) {
    return caught([&] { return llama_decode(context, batch); });
}

// What cgo cannot do by itself: catch C++ exceptions and reach C++ names.
#include <stdbool.h>
#include "ggml-cpu.h"
#include "gguf.h"
#include "llama.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ORANGU_THROWN INT32_MIN

void orangu_start(void);
// Copies the errors that llama.cpp has logged since the last call.
void orangu_take_errors(char *into, size_t size);
bool orangu_knows_architecture(const char *name);
bool orangu_keeps_state(const char *name);
int32_t orangu_tokenize(const struct llama_vocab *vocab, const char *text, int32_t size, llama_token *tokens, int32_t room, bool whole, bool special);
int32_t orangu_decode(struct llama_context *context, struct llama_batch batch);

#ifdef __cplusplus
}
#endif

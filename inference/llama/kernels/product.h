// The product of a matrix of quantised weights with a batch of tokens.
//
// The tokens are rounded to bytes first, as ggml does for Q4_0. Then each thread takes a band of the matrix's rows at a
// time. It unpacks a stretch of that band which fits the first cache, and passes all tokens over it, a tile at a time.

constexpr int band_vectors = 2, band_rows = band_vectors * lanes;
constexpr int stretch_spans = 16;
// A dot takes four weights of each row.
constexpr int dots_a_span = span_size / 4;

// Input is one span of one token.
struct Input {
    int32_t words[8];
    float scale;
    // scaled_sum is what a span's minimum is multiplied by.
    float scaled_sum;
    // starts makes up for the weights' zero, in each run of dots.
    int32_t starts[2];
};

struct Stretch {
    Span spans[band_vectors][stretch_spans];
};

// Shape is a product's sizes. Within each tile of tokens, the inputs lie span by span.
struct Shape {
    int64_t rows, spans, tokens;

    explicit Shape(const ggml_tensor *op)
        : rows(op->src[0]->ne[1]), spans(op->src[0]->ne[0] / span_size), tokens(op->src[1]->ne[1]) {}

    int64_t tiles() const { return parts_of(tokens, tile_tokens); }
    int64_t input_at(int64_t token, int64_t span) const {
        return (token / tile_tokens * spans + span) * tile_tokens + token % tile_tokens;
    }
};

struct ProductMemory {
    Input *inputs;
    Stretch *stretch;
    // sums has band_vectors for each token.
    Floats *sums;
    block_q8_0 *rounded;

    ProductMemory(Scratch &scratch, const Shape &shape, int thread, int threads)
        : inputs(scratch.take<Input>(shape.tiles() * tile_tokens * shape.spans)),
          stretch(scratch.take_own<Stretch>(1, thread, threads)),
          sums(scratch.take_own<Floats>(shape.tokens * band_vectors, thread, threads)),
          rounded(scratch.take_own<block_q8_0>(shape.spans, thread, threads)) {}
};

// Ahead fetches the next band from memory bit by bit, while this one is computed.
struct Ahead {
    const char *next;

    inline __attribute__((always_inline)) void fetch(int lines) {
        for (int i = 0; i < lines; i++, next += 64) __builtin_prefetch(next, 0, 2);
    }
};

// run_length is how many dots are summed as whole numbers before they are scaled: all that share a scale, or else half a span.
template <class F>
constexpr int run_length = dots_a_span / F::scales <= dots_that_fit(F::largest) ? dots_a_span / F::scales : dots_a_span / 2;
template <class F> constexpr bool can_multiply = run_length<F> <= dots_that_fit(F::largest);

template <class F> static void round_token(const float *values, int64_t token, const Shape &shape, const ProductMemory &memory) {
    ggml_get_type_traits_cpu(GGML_TYPE_Q8_0)->from_float(values, memory.rounded, shape.spans * span_size);
    for (int64_t span = 0; span < shape.spans; span++) {
        const block_q8_0 &block = memory.rounded[span];
        Input &input = memory.inputs[shape.input_at(token, span)];
        int32_t sums[2] = {};
        for (int half = 0; half < 2; half++) {
            // The instruction sums unsigned bytes, so each is raised by 128.
            __m128i raised = _mm_xor_si128(_mm_loadu_si128((const __m128i *)block.qs + half), _mm_set1_epi8(-128));
            __m128i eights = _mm_sad_epu8(raised, _mm_setzero_si128());
            sums[half] = _mm_cvtsi128_si32(eights) + _mm_extract_epi32(eights, 2) - 16 * 128;
        }
        memcpy(input.words, block.qs, span_size);
        input.scale = _cvtsh_ss(block.d);
        input.scaled_sum = input.scale * (sums[0] + sums[1]);
        input.starts[0] = -F::zero * (run_length<F> == dots_a_span ? sums[0] + sums[1] : sums[0]);
        input.starts[1] = -F::zero * sums[1];
    }
}

// add_run adds one run of dots of one span to a tile's sums.
template <class F, int Tokens>
INLINE void add_run(const Stretch &stretch, int span, int run, const Input *inputs, Floats (&sums)[Tokens][band_vectors]) {
    Ints whole[Tokens][band_vectors];
    UNROLL for (int t = 0; t < Tokens; t++) {
        UNROLL for (int v = 0; v < band_vectors; v++) whole[t][v] = begin_dots(splat(inputs[t].starts[run]));
    }
    UNROLL for (int i = run * run_length<F>; i < (run + 1) * run_length<F>; i++) {
        UNROLL for (int t = 0; t < Tokens; t++) {
            Ints four = splat(inputs[t].words[i]);
            UNROLL for (int v = 0; v < band_vectors; v++) whole[t][v] = dot(whole[t][v], stretch.spans[v][span].bytes[i], four);
        }
    }
    UNROLL for (int t = 0; t < Tokens; t++) {
        UNROLL for (int v = 0; v < band_vectors; v++) {
            const Floats *factors = stretch.spans[v][span].factors;
            Floats unscaled = to_floats(end_dots(whole[t][v], splat(inputs[t].starts[run])));
            sums[t][v] = fma(unscaled, factors[F::scales == 2 ? run : 0] * inputs[t].scale, sums[t][v]);
            if (F::has_minimum && run == 0) sums[t][v] = fma(-factors[1], splat(inputs[t].scaled_sum), sums[t][v]);
        }
    }
}

// pass_tile passes count tokens over a stretch. It finds the version of itself that is compiled for that many.
template <class F, int Tokens = tile_tokens>
static void pass_tile(int count, const Stretch &stretch, int spans, const Input *inputs, Floats *totals, Ahead &shared, int lines) {
    if constexpr (Tokens > 1) {
        if (count < Tokens) return pass_tile<F, Tokens - 1>(count, stretch, spans, inputs, totals, shared, lines);
    }
    Ahead ahead = shared;
    Floats sums[Tokens][band_vectors] = {};
    for (int span = 0; span < spans; span++, inputs += tile_tokens) {
        ahead.fetch(lines);
        UNROLL for (int run = 0; run < dots_a_span / run_length<F>; run++) add_run<F, Tokens>(stretch, span, run, inputs, sums);
    }
    UNROLL for (int t = 0; t < Tokens; t++) {
        UNROLL for (int v = 0; v < band_vectors; v++) totals[t * band_vectors + v] += sums[t][v];
    }
    shared = ahead;
}

template <class F> static void multiply_band(ggml_tensor *op, int64_t first_row, const Shape &shape, const ProductMemory &memory) {
    constexpr int spans_a_block = F::size / span_size;
    constexpr int lines_a_span = parts_of(band_rows * sizeof(typename F::Block), spans_a_block * 64);
    const size_t stride = op->src[0]->nb[1];
    const char *band = (const char *)op->src[0]->data + first_row * stride;
    Ahead ahead = {band + band_rows * stride};
    // For each span of this band, lines_a_span cache lines of the next one are fetched. Each tile of tokens fetches one.
    // With few tokens most of the time goes to unpacking, so the rest is fetched there.
    const int lines_a_tile = shape.tiles() > 1 ? 1 : 0;
    const int lines_unpacking = std::max<int64_t>(lines_a_span - lines_a_tile * shape.tiles(), 0) * spans_a_block;

    memset(memory.sums, 0, shape.tokens * band_vectors * sizeof(Floats));
    for (int64_t first = 0; first < shape.spans; first += stretch_spans) {
        const int spans = std::min<int64_t>(stretch_spans, shape.spans - first);
        for (int span = 0; span < spans; span += spans_a_block) {
            const char *block = band + (first + span) / spans_a_block * sizeof(typename F::Block);
            ahead.fetch(lines_unpacking);
            for (int v = 0; v < band_vectors; v++) F::unpack(block + v * lanes * stride, stride, &memory.stretch->spans[v][span]);
        }
        for (int64_t tile = 0; tile < shape.tiles(); tile++) {
            const int64_t token = tile * tile_tokens;
            pass_tile<F>(shape.tokens - token, *memory.stretch, spans, memory.inputs + shape.input_at(token, first),
                         memory.sums + token * band_vectors, ahead, tile < lines_a_span ? lines_a_tile : 0);
        }
    }
    for (int64_t token = 0; token < shape.tokens; token++) {
        float *result = (float *)((char *)op->data + token * op->nb[1]) + first_row;
        memcpy(result, memory.sums + token * band_vectors, band_rows * sizeof(float));
    }
}

template <class F> static void multiply(const ggml_compute_params *thread, ggml_tensor *op) {
    const Shape shape(op);
    Scratch scratch(thread->wdata);
    const ProductMemory memory(scratch, shape, thread->ith, thread->nth);
    for (int64_t token = shape.tokens * thread->ith / thread->nth; token < shape.tokens * (thread->ith + 1) / thread->nth; token++) {
        round_token<F>((const float *)((const char *)op->src[1]->data + token * op->src[1]->nb[1]), token, shape, memory);
    }

    // A task is a run of bands, so that the band that is fetched ahead is mostly this thread's next.
    const int64_t bands = parts_of(shape.rows, band_rows), bands_a_task = parts_of(bands, 4 * thread->nth);
    Tasks tasks(thread);
    for (int64_t first; (first = tasks.next() * bands_a_task) < bands;) {
        for (int64_t band = first; band < std::min(first + bands_a_task, bands); band++) {
            // The last band is moved back to end with the matrix. The rows that it shares get the same values twice.
            multiply_band<F>(op, std::min(band * band_rows, shape.rows - band_rows), shape, memory);
        }
    }
}

using Multiplier = void (*)(const ggml_compute_params *, ggml_tensor *);

template <class F> static Multiplier multiplier_of() {
    if constexpr (can_multiply<F>) return multiply<F>;
    return nullptr;
}

static Multiplier multiplier_for(ggml_type type) {
    switch (type) {
        case GGML_TYPE_Q4_0: return multiplier_of<Q4_0>();
        case GGML_TYPE_Q8_0: return multiplier_of<Q8_0>();
        case GGML_TYPE_Q4_K: return multiplier_of<Q4_K>();
        case GGML_TYPE_Q5_K: return multiplier_of<Q5_K>();
        case GGML_TYPE_Q6_K: return multiplier_of<Q6_K>();
        default: return nullptr;
    }
}

static bool takes_product(const ggml_tensor *op) {
    const ggml_tensor *weights = op->src[0], *tokens = op->src[1];
    // Weights that ggml has repacked are in a buffer that does not count as the host's.
    const bool is_plain = weights->buffer && ggml_backend_buffer_is_host(weights->buffer) && ggml_is_contiguous(weights);
    return is_plain && multiplier_for(weights->type) && ggml_is_matrix(weights) && weights->ne[1] >= band_rows &&
           tokens->type == GGML_TYPE_F32 && ggml_is_matrix(tokens) && tokens->nb[0] == sizeof(float);
}

static size_t product_bytes(const ggml_tensor *op, int threads) {
    Scratch scratch;
    ProductMemory(scratch, Shape(op), 0, threads);
    return scratch.used();
}

static void product(const ggml_compute_params *thread, ggml_tensor *op) { multiplier_for(op->src[0]->type)(thread, op); }

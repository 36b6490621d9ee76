// Each form of quantised weights is unpacked into one shape, so that one routine can multiply by all of them.
//
// A row of a matrix is cut into spans of 32 weights. In a span, weight = scale * (byte - zero) - minimum.

constexpr int span_size = 32;

// Span holds the same span of as many rows as there are lanes.
struct Span {
    // Lane r of bytes[i] has the weights 4i to 4i+3 of row r.
    Ints bytes[8];
    // One scale and a minimum, or a scale for each half.
    Floats factors[2];
};

// A form says how many weights a Block of its file holds, and unpacks the blocks that lie at first + row * stride.
struct Form {
    static constexpr int zero = 0, scales = 1;
    static constexpr bool has_minimum = false;
};

// bits gives, in each byte, count bits from the given one up.
INLINE Ints bits(Ints bytes, int from, int count) { return (bytes >> from) & (0x01010101 * ((1 << count) - 1)); }

// byte_of gives one byte of each lane.
INLINE Ints byte_of(Ints words, int index) { return (words >> 8 * index) & 0xff; }

INLINE void load_span(const char *first, size_t stride, Ints out[8]) {
    load_across(first, stride, out);
    load_across(first + 16, stride, out + 4);
}

INLINE Floats leading_half(const char *first, size_t stride) {
    Ints words[4];
    load_across(first, stride, words);
    return low_halves(words[0]);
}

struct Q4_0 : Form {
    using Block = block_q4_0;
    static constexpr int size = QK4_0, largest = 15, zero = 8;

    INLINE void unpack(const char *first, size_t stride, Span *out) {
        Ints packed[4];
        load_across(first + offsetof(Block, qs), stride, packed);
        UNROLL for (int i = 0; i < 4; i++) {
            out->bytes[i] = bits(packed[i], 0, 4);
            out->bytes[i + 4] = bits(packed[i], 4, 4);
        }
        out->factors[0] = leading_half(first, stride);
    }
};

struct Q8_0 : Form {
    using Block = block_q8_0;
    static constexpr int size = QK8_0, largest = 255, zero = 128;

    INLINE void unpack(const char *first, size_t stride, Span *out) {
        Ints signed_bytes[8];
        load_span(first + offsetof(Block, qs), stride, signed_bytes);
        UNROLL for (int i = 0; i < 8; i++) out->bytes[i] = signed_bytes[i] ^ int32_t(0x80808080);
        out->factors[0] = leading_half(first, stride);
    }
};

// Q4_K and Q5_K start alike: two 16-bit floats, and then a factor of six bits on each of them for each of eight spans.
// Two spans share 32 bytes of four-bit weights.
template <class Layout> struct WithMinimum : Form {
    using Block = Layout;
    static constexpr int size = QK_K;
    static constexpr bool has_minimum = true;

    INLINE void unpack_low_bits(const char *first, size_t stride, Span *out) {
        Ints head[4];
        load_across(first, stride, head);
        Floats scale = low_halves(head[0]), minimum = low_halves(head[0] >> 16);
        Ints scales[2] = {bits(head[1], 0, 6), bits(head[3], 0, 4) | bits(head[1], 6, 2) << 4};
        Ints minimums[2] = {bits(head[2], 0, 6), bits(head[3], 4, 4) | bits(head[2], 6, 2) << 4};
        UNROLL for (int span = 0; span < 8; span++) {
            out[span].factors[0] = scale * to_floats(byte_of(scales[span / 4], span % 4));
            out[span].factors[1] = minimum * to_floats(byte_of(minimums[span / 4], span % 4));
        }
        for (int pair = 0; pair < 4; pair++) {
            Ints packed[8];
            load_span(first + offsetof(Block, qs) + pair * span_size, stride, packed);
            UNROLL for (int i = 0; i < 8; i++) {
                out[2 * pair].bytes[i] = bits(packed[i], 0, 4);
                out[2 * pair + 1].bytes[i] = bits(packed[i], 4, 4);
            }
        }
    }
};

struct Q4_K : WithMinimum<block_q4_K> {
    static constexpr int largest = 15;

    INLINE void unpack(const char *first, size_t stride, Span *out) { unpack_low_bits(first, stride, out); }
};

struct Q5_K : WithMinimum<block_q5_K> {
    static constexpr int largest = 31;

    INLINE void unpack(const char *first, size_t stride, Span *out) {
        unpack_low_bits(first, stride, out);
        Ints fifth[8];
        load_span(first + offsetof(Block, qh), stride, fifth);
        for (int span = 0; span < 8; span++) {
            UNROLL for (int i = 0; i < 8; i++) out[span].bytes[i] |= bits(fifth[i], span, 1) << 4;
        }
    }
};

// In Q6_K, four spans share 64 bytes of low bits and 32 bytes of high ones. Each half of a span has a signed factor.
struct Q6_K : Form {
    using Block = block_q6_K;
    static constexpr int size = QK_K, largest = 63, zero = 32, scales = 2;

    INLINE void unpack(const char *first, size_t stride, Span *out) {
        for (int four = 0; four < 2; four++) {
            Ints high[8], low[8];
            load_span(first + offsetof(Block, qh) + four * span_size, stride, high);
            UNROLL for (int pair = 0; pair < 2; pair++) {
                load_span(first + offsetof(Block, ql) + (2 * four + pair) * span_size, stride, low);
                UNROLL for (int i = 0; i < 8; i++) {
                    out[4 * four + pair].bytes[i] = bits(low[i], 0, 4) | bits(high[i], 2 * pair, 2) << 4;
                    out[4 * four + pair + 2].bytes[i] = bits(low[i], 4, 4) | bits(high[i], 2 * pair + 4, 2) << 4;
                }
            }
        }
        // The block ends with its 16-bit float, and nothing may be read beyond it.
        Ints factors[4], tail[4];
        load_across(first + offsetof(Block, scales), stride, factors);
        load_across(first + sizeof(Block) - 16, stride, tail);
        Floats scale = low_halves(tail[3] >> 16);
        UNROLL for (int half = 0; half < 16; half++) {
            Ints factor = (byte_of(factors[half / 4], half % 4) ^ 0x80) - 0x80;
            out[half / 2].factors[half % 2] = scale * to_floats(factor);
        }
    }
};

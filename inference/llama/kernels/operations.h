// Each set of kernels includes this within its own namespace, after its instructions.

INLINE Floats to_floats(Ints whole) { return __builtin_convertvector(whole, Floats); }

#include "attention.h"
#include "formats.h"
#include "product.h"

const Kernels kernels = {
    {takes_product, product_bytes, product},
    {takes_attention, attention_bytes, attention},
};

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

bool orangu_kernels_supported(int index);
void orangu_kernels_use(int index);

#ifdef __cplusplus
}
#endif

#pragma once

#ifdef __cplusplus
int run_other_kernel();
int count_devices();
extern "C" {
#endif

int add_in_c(int left, int right);

#ifdef __cplusplus
}
#endif

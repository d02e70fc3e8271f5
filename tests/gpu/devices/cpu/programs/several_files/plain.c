#include "parts.h"

int add_in_c(int left, int right) {
    const int class = left + right; /* a name that only C allows */
    return class;
}

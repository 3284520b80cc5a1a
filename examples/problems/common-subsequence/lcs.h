#ifndef LCS_H
#define LCS_H

#include <stddef.h>

/* The length of the longest common subsequence of a[0..n) and b[0..m). */
size_t lcs_length(const unsigned char *a, size_t n, const unsigned char *b, size_t m);

#endif

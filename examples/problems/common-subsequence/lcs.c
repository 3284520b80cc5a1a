#include <stdlib.h>

#include "lcs.h"

size_t lcs_length(const unsigned char *a, size_t n, const unsigned char *b, size_t m) {
  unsigned (*table)[m + 1] = calloc(n + 1, sizeof *table);
  if (!table) abort();
  for (size_t i = 1; i <= n; i++) {
    for (size_t j = 1; j <= m; j++) {
      unsigned up = table[i - 1][j], left = table[i][j - 1];
      if (a[i - 1] == b[j - 1]) table[i][j] = table[i - 1][j - 1] + 1;
      else table[i][j] = up > left ? up : left;
    }
  }
  size_t length = table[n][m];
  free(table);
  return length;
}

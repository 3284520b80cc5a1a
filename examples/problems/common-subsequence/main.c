/* Reads pairs of lines, and writes one length for each pair. */
#include <stdio.h>
#include <string.h>

#include "lcs.h"

int main(int argc, char **argv) {
  static char a[8192], b[8192];
  FILE *input = argc == 3 ? fopen(argv[1], "r") : NULL;
  FILE *output = input ? fopen(argv[2], "w") : NULL;
  if (!output) {
    fputs("usage: solve INPUT OUTPUT\n", stderr);
    return 2;
  }
  while (fgets(a, sizeof a, input) && fgets(b, sizeof b, input)) {
    size_t n = strcspn(a, "\n"), m = strcspn(b, "\n");
    fprintf(output, "%zu\n", lcs_length((unsigned char *)a, n, (unsigned char *)b, m));
  }
  return fclose(output) != 0;
}

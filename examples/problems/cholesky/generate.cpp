// Writes batches of symmetric positive definite matrices, with hard ones at secret places in each.
#include <algorithm>
#include <cmath>

#include "harness/generate.h"

namespace {

constexpr int kTimedCalls = 3;

// A matrix is D (G G' / rank + ridge I) D. G is random and n by rank, and D is a diagonal of
// powers of two.
struct Family {
  int rank_divisor;
  float ridge;
  int least_exponent, most_exponent;
};

constexpr Family kFamilies[] = {
    {1, 1, 0, 0},        // Well conditioned.
    {4, 1e-3f, 0, 0},    // Nearly singular: the later pivots are what is left after cancellation.
    {1, 0.1f, -20, 20},  // Graded: an error in a small row is invisible beside the matrix's norm.
    {1, 0.1f, -30, -30}  // Tiny: zero is within any absolute tolerance.
};

void fill(float* a, int n, const Family& family, Random& random) {
  const int rank = std::max(1, n / family.rank_divisor);
  std::uniform_real_distribution<float> entry(-1, 1);
  std::uniform_int_distribution<int> exponent(family.least_exponent, family.most_exponent);
  std::vector<float> column(n), scale(n);
  for (int k = 0; k < rank; k++) {
    for (float& value : column) value = entry(random);
    for (int i = 0; i < n; i++)
      for (int j = 0; j <= i; j++) a[i * n + j] += column[i] * column[j];
  }
  for (float& value : scale) value = std::ldexp(1.0f, exponent(random));
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++) {
      const float unscaled = a[i * n + j] / rank + (i == j ? family.ridge : 0);
      a[i * n + j] = a[j * n + i] = unscaled * scale[i] * scale[j];
    }
  }
}

std::vector<float> make_batch(int batch, int n, Random& random) {
  std::vector<const Family*> families;
  for (int m = 0; m < batch; m++) families.push_back(&kFamilies[m % std::size(kFamilies)]);
  std::shuffle(families.begin(), families.end(), random);
  std::vector<float> matrices(size_t(batch) * n * n);
  for (int m = 0; m < batch; m++) fill(&matrices[size_t(m) * n * n], n, *families[m], random);
  return matrices;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) fail("usage: generate INPUT BATCHxN...");
  File file(argv[1], "wb");
  for (int i = 2; i < argc; i++) {
    int batch, n;
    if (sscanf(argv[i], "%dx%d", &batch, &n) != 2 || batch < 1 || n < 1)
      fail("%s is not a shape such as 512x32", argv[i]);
    write_calls(file, {{batch, n}}, kTimedCalls, sizeof(float) * batch * n * n,
                [&](Random& random) { return make_batch(batch, n, random); });
  }
}

// Checks that every matrix of every call was factored to single precision.
#include "harness/judge.h"

namespace {

std::string at(int i, int j) {
  return " at (" + std::to_string(i) + ", " + std::to_string(j) + ")";
}

// In any order of summation, rounding leaves an element of A - L L' within about (n + 1) u of
// sqrt(a_ii a_jj), whatever A's condition or scaling. The rest allows for approximate square roots.
double tolerance(int n) { return (2 * n + 16) * 0x1p-24; }

std::string matrix_fault(const float* a, const float* l, int n) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      const float value = l[i * n + j];
      if (!std::isfinite(value)) return "is not finite" + at(i, j);
      if (j > i && value != 0) return "is not zero" + at(i, j);
      if (j == i && value <= 0) return "is not positive" + at(i, j);
    }
    for (int j = 0; j <= i; j++) {
      double residual = a[i * n + j];
      for (int k = 0; k <= j; k++) residual -= double(l[i * n + k]) * l[j * n + k];
      const double limit = tolerance(n) * std::sqrt(double(a[i * n + i]) * a[j * n + j]);
      if (!(std::abs(residual) <= limit)) return "does not give back its input" + at(i, j);
    }
  }
  return "";
}

std::string fault(Shape shape, const Bytes& input, const Bytes& output) {
  const int batch = shape.dims[0], n = shape.dims[1];
  const auto* a = reinterpret_cast<const float*>(input.data());
  const auto* l = reinterpret_cast<const float*>(output.data());
  for (int m = 0; m < batch; m++, a += n * n, l += n * n) {
    const std::string found = matrix_fault(a, l, n);
    if (!found.empty()) return "factor " + std::to_string(m) + " " + found;
  }
  return "";
}

std::string name(Shape shape) {
  return std::to_string(shape.dims[0]) + "x" + std::to_string(shape.dims[1]);
}

// One triangle of each matrix.
double needed_bytes(Shape shape) {
  const double batch = shape.dims[0], n = shape.dims[1];
  return batch * n * (n + 1) / 2 * sizeof(float);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) fail("usage: judge INPUT OUTPUT");
  judge(argv[1], argv[2], {name, needed_bytes, fault});
}

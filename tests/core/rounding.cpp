// Succeeds if a SIMD lane and a lone number round alike. test_processors.py builds it for other processors.
#include "core/simd.hpp"

template <class Real>
bool round_alike() {
  using tacit::Batch;
  // The product is 1 − ε², which rounds to 1 unless it is fused with the sum.
  const volatile Real epsilon = std::numeric_limits<Real>::epsilon();
  const Real a = 1 + epsilon;
  const Real b = 1 - epsilon;
  return tacit::multiply_add<Real>(Batch<Real>(a), Batch<Real>(b), Batch<Real>(-1)).get(0) ==
             tacit::multiply_add<Real>(a, b, -1) &&
         tacit::multiply_subtract<Real>(Batch<Real>(a), Batch<Real>(b), Batch<Real>(1)).get(0) ==
             tacit::multiply_subtract<Real>(a, b, 1);
}

int main() { return round_alike<float>() && round_alike<double>() ? 0 : 1; }

// Ends the process with a message, and not with an illegal instruction, on a processor that lacks what the build uses.
#ifdef __x86_64__

#include <cstdio>
#include <cstdlib>

// Without SSE3 there are none of the vector extensions that build on it.
#define TACIT_ANY_PROCESSOR gnu::target("no-sse3,no-popcnt,no-lzcnt,no-bmi,no-bmi2,no-movbe")

namespace {

/// The oldest of the extensions that the compiler was free to use and the processor lacks, or null.
[[TACIT_ANY_PROCESSOR]] const char* missing_extension() {
  __builtin_cpu_init();
#ifdef __SSE4_2__
  if (!__builtin_cpu_supports("sse4.2")) return "SSE4.2";
#endif
#ifdef __AVX__
  if (!__builtin_cpu_supports("avx")) return "AVX";
#endif
#ifdef __AVX2__
  if (!__builtin_cpu_supports("avx2")) return "AVX2";
#endif
#ifdef __FMA__
  if (!__builtin_cpu_supports("fma")) return "FMA";
#endif
#ifdef __BMI2__
  if (!__builtin_cpu_supports("bmi2")) return "BMI2";
#endif
#ifdef __AVX512F__
  if (!__builtin_cpu_supports("avx512f")) return "AVX-512";
#endif
  return nullptr;
}

/// Its priority puts it before the constructors of static objects, which may use any instruction.
[[TACIT_ANY_PROCESSOR, gnu::constructor(101)]] void check_processor() {
  const char* missing = missing_extension();
  if (missing == nullptr) return;
  std::fprintf(stderr,
               "error: this build of Tacit needs a processor with %s, and this one has none; build Tacit from source "
               "on this machine, or elsewhere with -DTACIT_ARCH=x86-64\n",
               missing);
  std::_Exit(1);
}

}  // namespace

#endif

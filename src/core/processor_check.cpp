// Ends the process with a message, and not with an illegal instruction, on a processor that lacks what the build uses.
// An inline function of a library would be compiled for that build, so there are only plain arrays and built-ins here.
#ifdef __x86_64__

#include <cpuid.h>

#include <cstdio>
#include <cstdlib>

// Clang keeps the build's extensions in spite of `arch`. Without SSE3 there are none of those that build on it.
#define TACIT_ANY_PROCESSOR gnu::target("arch=x86-64,no-sse3,no-popcnt,no-lzcnt,no-bmi,no-bmi2,no-tbm,no-movbe")

// The compiler defines an extension's macro as 1 if it is free to use it.
#define TACIT_TEXT(word) #word
#define TACIT_USES(macro) (TACIT_TEXT(macro)[0] == '1')

namespace {

enum Register { eax, ebx, ecx, edx };

/// The bits of XCR0 that say that the system saves these registers.
enum SavedRegisters : unsigned { ymm = 0x6, zmm = 0xe6, apx = 1U << 19U };

struct Extension {
  const char* name;
  bool used;
  unsigned leaf;  ///< Of CPUID.
  unsigned subleaf;
  Register answer;
  unsigned bit;
  unsigned saved_registers;
};

constexpr unsigned extended = 0x80000001;

/// Those that a compiler may use unasked, oldest first. Others, such as RDSEED or SGX, are often switched off in a
/// virtual machine, and no reason to refuse it.
constexpr Extension extensions[] = {  // NOLINT(modernize-avoid-c-arrays)
    {"SSE3", TACIT_USES(__SSE3__), 1, 0, ecx, 0},
    {"SSSE3", TACIT_USES(__SSSE3__), 1, 0, ecx, 9},
    {"SSE4.1", TACIT_USES(__SSE4_1__), 1, 0, ecx, 19},
    {"SSE4.2", TACIT_USES(__SSE4_2__), 1, 0, ecx, 20},
    {"POPCNT", TACIT_USES(__POPCNT__), 1, 0, ecx, 23},
    {"AVX", TACIT_USES(__AVX__), 1, 0, ecx, 28, ymm},
    {"PCLMULQDQ", TACIT_USES(__PCLMUL__), 1, 0, ecx, 1},
    {"F16C", TACIT_USES(__F16C__), 1, 0, ecx, 29, ymm},
    {"FMA", TACIT_USES(__FMA__), 1, 0, ecx, 12, ymm},
    {"MOVBE", TACIT_USES(__MOVBE__), 1, 0, ecx, 22},
    {"LZCNT", TACIT_USES(__LZCNT__), extended, 0, ecx, 5},
    {"SSE4A", TACIT_USES(__SSE4A__), extended, 0, ecx, 6},
    {"XOP", TACIT_USES(__XOP__), extended, 0, ecx, 11, ymm},
    {"FMA4", TACIT_USES(__FMA4__), extended, 0, ecx, 16, ymm},
    {"TBM", TACIT_USES(__TBM__), extended, 0, ecx, 21},
    {"BMI1", TACIT_USES(__BMI__), 7, 0, ebx, 3},
    {"BMI2", TACIT_USES(__BMI2__), 7, 0, ebx, 8},
    {"AVX2", TACIT_USES(__AVX2__), 7, 0, ebx, 5, ymm},
    {"AVX512F", TACIT_USES(__AVX512F__), 7, 0, ebx, 16, zmm},
    {"AVX512CD", TACIT_USES(__AVX512CD__), 7, 0, ebx, 28, zmm},
    {"AVX512ER", TACIT_USES(__AVX512ER__), 7, 0, ebx, 27, zmm},
    {"AVX512DQ", TACIT_USES(__AVX512DQ__), 7, 0, ebx, 17, zmm},
    {"AVX512BW", TACIT_USES(__AVX512BW__), 7, 0, ebx, 30, zmm},
    {"AVX512VL", TACIT_USES(__AVX512VL__), 7, 0, ebx, 31, zmm},
    {"AVX512-IFMA", TACIT_USES(__AVX512IFMA__), 7, 0, ebx, 21, zmm},
    {"AVX512-VBMI", TACIT_USES(__AVX512VBMI__), 7, 0, ecx, 1, zmm},
    {"AVX512-VBMI2", TACIT_USES(__AVX512VBMI2__), 7, 0, ecx, 6, zmm},
    {"AVX512-VNNI", TACIT_USES(__AVX512VNNI__), 7, 0, ecx, 11, zmm},
    {"AVX512-BITALG", TACIT_USES(__AVX512BITALG__), 7, 0, ecx, 12, zmm},
    {"AVX512-VPOPCNTDQ", TACIT_USES(__AVX512VPOPCNTDQ__), 7, 0, ecx, 14, zmm},
    {"GFNI", TACIT_USES(__GFNI__), 7, 0, ecx, 8},
    {"VPCLMULQDQ", TACIT_USES(__VPCLMULQDQ__), 7, 0, ecx, 10, ymm},
    {"AVX512-BF16", TACIT_USES(__AVX512BF16__), 7, 1, eax, 5, zmm},
    {"AVX512-FP16", TACIT_USES(__AVX512FP16__), 7, 0, edx, 23, zmm},
    {"AVX-VNNI", TACIT_USES(__AVXVNNI__), 7, 1, eax, 4, ymm},
    {"AVX-IFMA", TACIT_USES(__AVXIFMA__), 7, 1, eax, 23, ymm},
    {"AVX-VNNI-INT8", TACIT_USES(__AVXVNNIINT8__), 7, 1, edx, 4, ymm},
    {"AVX-VNNI-INT16", TACIT_USES(__AVXVNNIINT16__), 7, 1, edx, 10, ymm},
    {"AVX-NE-CONVERT", TACIT_USES(__AVXNECONVERT__), 7, 1, edx, 5, ymm},
    {"CMPCCXADD", TACIT_USES(__CMPCCXADD__), 7, 1, eax, 7},
    {"AVX10.2", TACIT_USES(__AVX10_2__), 0x24, 0, ebx, 1, zmm},  // a bit of the version; 10.1 adds no instruction
    {"APX", TACIT_USES(__APX_F__), 7, 1, edx, 21, apx}};

[[TACIT_ANY_PROCESSOR]] unsigned cpuid(unsigned leaf, unsigned subleaf, Register answer) {
  unsigned words[4];  // NOLINT(modernize-avoid-c-arrays)
  __cpuid_count(leaf, subleaf, words[eax], words[ebx], words[ecx], words[edx]);
  return words[answer];
}

[[TACIT_ANY_PROCESSOR]] unsigned saved_registers() {
  if ((cpuid(1, 0, ecx) & bit_OSXSAVE) == 0) return 0;
  unsigned bits = 0;
  asm volatile("xgetbv" : "=a"(bits) : "c"(0) : "edx");  // or it may be moved above the test
  return bits;
}

[[TACIT_ANY_PROCESSOR]] bool is_present(const Extension& extension) {
  const unsigned highest_leaf = cpuid(extension.leaf & 0x80000000, 0, eax);
  return extension.leaf <= highest_leaf &&
         (cpuid(extension.leaf, extension.subleaf, extension.answer) >> extension.bit & 1U) != 0 &&
         (saved_registers() & extension.saved_registers) == extension.saved_registers;
}

/// Its priority puts it before the constructors of static objects, which may use any instruction.
[[TACIT_ANY_PROCESSOR, gnu::constructor(101)]] void check_processor() {
  char missing[1024];  // NOLINT(modernize-avoid-c-arrays)
  int length = 0;
  for (const Extension& extension : extensions) {
    if (extension.used && !is_present(extension))
      length += __builtin_snprintf(missing + length, sizeof missing - length, "%s, ", extension.name);
  }
  if (length == 0) return;
  __builtin_fprintf(stderr,
                    "error: this build of Tacit needs a processor with %swhich this one lacks; build Tacit from source "
                    "on this machine, or elsewhere with -DTACIT_ARCH=x86-64\n",
                    missing);
  std::_Exit(1);
}

}  // namespace

#endif

// cudaLaunchKernelEx. As on a GPU, the arguments travel as bytes: no constructor or destructor follows them.
#pragma once

// The names are CUDA's.
// NOLINTBEGIN(readability-identifier-naming)

#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "cuda_emulator/types.hpp"

namespace cuda_emulator::detail {

using AnyKernel = void (*)();
using CallKernel = void (*)(AnyKernel kernel, const std::byte* arguments);

cudaError_t launch(const cudaLaunchConfig_t* config, AnyKernel kernel, CallKernel call,
                   std::span<const std::byte> arguments);

template <class T>
inline constexpr std::size_t bytes_of = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may well be a pointer

template <class... Parameters>
struct Signature {
  static constexpr std::size_t count = sizeof...(Parameters);

  /// Where each argument starts, and then where the last one ends.
  static constexpr std::array<std::size_t, count + 1> offsets = [] {
    const std::array<std::size_t, count + 1> sizes{bytes_of<Parameters>..., 0};
    const std::array<std::size_t, count + 1> alignments{alignof(Parameters)..., 1};
    std::array<std::size_t, count + 1> starts{};
    for (std::size_t i = 1; i <= count; ++i) {
      starts[i] = (starts[i - 1] + sizes[i - 1] + alignments[i] - 1) / alignments[i] * alignments[i];
    }
    return starts;
  }();

  template <std::size_t... I>
  static void call(AnyKernel kernel, [[maybe_unused]] const std::byte* arguments) {
    reinterpret_cast<void (*)(Parameters...)>(kernel)(*reinterpret_cast<const Parameters*>(arguments + offsets[I])...);
  }

  template <std::size_t... I>
  static cudaError_t pack_and_launch(std::index_sequence<I...> /*indices*/, const cudaLaunchConfig_t* config,
                                     AnyKernel kernel, Parameters... values) {
    std::array<std::byte, offsets[count]> bytes{};
    (pack(bytes.data() + offsets[I], values), ...);
    return launch(config, kernel, &call<I...>, bytes);
  }

  template <class T>
  static void pack(std::byte* to, const T& value) {
    static_assert(alignof(T) <= 64);
    if constexpr (!std::is_empty_v<T>) std::memcpy(to, std::addressof(value), bytes_of<T>);
  }
};

}  // namespace cuda_emulator::detail

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  return cuda_emulator::detail::Signature<Parameters...>::pack_and_launch(
      std::index_sequence_for<Parameters...>{}, config, reinterpret_cast<cuda_emulator::detail::AnyKernel>(kernel),
      std::forward<Arguments>(arguments)...);
}

// NOLINTEND(readability-identifier-naming)

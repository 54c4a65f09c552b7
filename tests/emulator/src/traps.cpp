#include "traps.hpp"

#include <array>
#include <csetjmp>
#include <csignal>
#include <utility>

#include "errors.hpp"
#include "memory.hpp"

namespace cuda_emulator {
namespace {

thread_local sigjmp_buf* volatile way_out = nullptr;
const void* volatile faulting_address = nullptr;
struct sigaction earlier_segv;
struct sigaction earlier_bus;

void on_fault(int number, siginfo_t* info, void* /*context*/) {
  if (way_out != nullptr) {
    faulting_address = info->si_addr;
    siglongjmp(*way_out, 1);
  }
  const bool sent_by_a_process = info->si_code <= 0;
  if (!sent_by_a_process && is_managed(info->si_addr)) {
    die(is_device_memory(info->si_addr) ? "the host touched device memory outside a kernel or copy"
                                        : "the host touched freed CUDA memory, or ran off the end of an allocation");
  }
  // On return the instruction faults again, into the earlier handler.
  sigaction(number, number == SIGSEGV ? &earlier_segv : &earlier_bus, nullptr);
  if (sent_by_a_process) raise(number);
}

/// A kernel that overflows its stack leaves the handler no room there.
void provide_signal_stack() {
  static std::array<std::byte, 1 << 17> room;
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) == 0) return;
  stack.ss_sp = room.data();
  stack.ss_size = room.size();
  stack.ss_flags = 0;
  sigaltstack(&stack, nullptr);
}

}  // namespace

void install_traps() {
  static bool installed = false;
  if (std::exchange(installed, true)) return;
  provide_signal_stack();
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  // With the signal left unblocked, no mask has to be saved for each kernel.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(SIGSEGV, &action, &earlier_segv);
  sigaction(SIGBUS, &action, &earlier_bus);
}

std::optional<const void*> run_trapped(const std::function<void()>& body) {
  install_traps();
  sigjmp_buf here;
  if (sigsetjmp(here, 0) != 0) {
    way_out = nullptr;
    const void* address = faulting_address;
    return address;
  }
  way_out = &here;
  body();
  way_out = nullptr;
  return std::nullopt;
}

}  // namespace cuda_emulator

// Turns the processor's memory faults into CUDA errors (in a kernel) or a clear last message (on the host).
#pragma once

#include <functional>
#include <optional>

namespace cuda_emulator {

/// Faults that do not concern the emulator go on to the handler that was there before.
void install_traps();

/// Runs the body and, if a memory fault cuts it short, returns the address. No destructor runs in that case.
/// The address is null where the processor gives none.
std::optional<const void*> run_trapped(const std::function<void()>& body);

}  // namespace cuda_emulator

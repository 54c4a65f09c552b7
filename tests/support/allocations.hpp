#pragma once

namespace tacit {

/// How often operator new has been called, on any thread.
long allocation_count();

void ignore_allocations_while(bool (*condition)());

}  // namespace tacit

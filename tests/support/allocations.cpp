#include "support/allocations.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {
std::atomic<long> allocations = 0;
bool (*ignored)() = nullptr;
}  // namespace

long tacit::allocation_count() { return allocations; }
void tacit::ignore_allocations_while(bool (*condition)()) { ignored = condition; }

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  if (ignored == nullptr || !ignored()) allocations.fetch_add(1, std::memory_order_relaxed);
  return std::malloc(size + 1);
}

void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

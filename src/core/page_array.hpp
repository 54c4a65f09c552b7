#pragma once

#include <cstddef>
#include <memory>

namespace tacit {

struct UnmapPages {
  std::size_t bytes;
  void operator()(void* pages) const;
};

/// Zeroed memory on huge pages, where the system grants them. A page lands beside the thread that first writes it.
std::unique_ptr<void, UnmapPages> map_pages(std::size_t bytes);

/// Hands back to the system what set-up has freed, which the allocator would keep.
void release_free_memory();

/// A large array of numbers that starts as zeros, on a page boundary.
template <class T>
class PageArray {
 public:
  explicit PageArray(std::size_t size) : pages_(map_pages(size * sizeof(T))) {}

  T* data() const { return static_cast<T*>(pages_.get()); }

 private:
  std::unique_ptr<void, UnmapPages> pages_;
};

}  // namespace tacit

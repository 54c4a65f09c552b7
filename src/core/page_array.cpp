#include "core/page_array.hpp"

#include <sys/mman.h>

#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace tacit {

void UnmapPages::operator()(void* pages) const { munmap(pages, bytes); }

std::unique_ptr<void, UnmapPages> map_pages(std::size_t bytes) {
  if (bytes == 0) return {nullptr, {0}};
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  madvise(pages, bytes, MADV_HUGEPAGE);
  return {pages, {bytes}};
}

void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace tacit

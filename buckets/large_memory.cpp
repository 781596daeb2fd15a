#include "buckets/large_memory.hpp"

#include <memory>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace muster::buckets {
namespace {

void advise_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  // Only the huge pages that lie wholly inside the block, so that its neighbours are untouched.
  // This is a hint, and failure changes nothing but speed.
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;
  if (std::align(huge_page_bytes, huge_page_bytes, memory, bytes) != nullptr) {
    madvise(memory, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

void* allocate_large(std::size_t bytes) {
  void* memory = ::operator new(bytes, std::align_val_t{cache_line_bytes});
  advise_huge_pages(memory, bytes);
  return memory;
}

void free_large(void* memory) noexcept {
  ::operator delete(memory, std::align_val_t{cache_line_bytes});
}

}  // namespace muster::buckets

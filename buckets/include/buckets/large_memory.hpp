#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace muster::buckets {

inline constexpr std::size_t cache_line_bytes = 64;

/// Memory from `operator new`, aligned to a cache line. Where the system allows, it is backed by
/// huge pages: random reads over a million tickets would otherwise miss the TLB every time.
[[nodiscard]] void* allocate_large(std::size_t bytes);
void free_large(void* memory) noexcept;

template <class T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <class Other>
  explicit LargeAllocator(const LargeAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_large(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) noexcept { free_large(memory); }
  bool operator==(const LargeAllocator&) const = default;
};

template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

/// Like `reserve`, but also touches the memory, so that filling it takes no page fault.
template <class Vector>
void prepare(Vector& vector, std::size_t count) {
  const std::size_t size = vector.size();
  vector.resize(std::max(size, count));
  vector.resize(size);
}

inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  // GCC takes a function that only prefetches to have no effect, and drops the calls to it.
  asm volatile("");
}

template <class Object>
void prefetch_object(const Object& object) {
  const auto* const bytes = reinterpret_cast<const std::byte*>(&object);
  for (std::size_t at = 0; at < sizeof object; at += cache_line_bytes) prefetch(bytes + at);
  prefetch(bytes + sizeof object - 1);
}

/// For an array that is written from front to back, up to `address` so far. It may end sooner.
template <std::size_t lines = 4>
void prefetch_ahead_of(const void* address) {
  constexpr std::size_t lead = lines * cache_line_bytes;
#ifdef __x86_64__
  // Takes the line from any other core's cache. Compilers emit this only for a named processor.
  asm volatile("prefetchw %c1(%0)" : : "r"(address), "i"(lead));
#else
  __builtin_prefetch(
      reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + lead), 1);
#endif
}

}  // namespace muster::buckets

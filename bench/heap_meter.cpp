#include "heap_meter.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include <malloc.h>

namespace {

std::atomic<std::ptrdiff_t> held_bytes;
std::atomic<std::ptrdiff_t> most_held_bytes;
std::atomic<std::size_t> allocation_count;

void* allocate(std::size_t bytes, std::align_val_t alignment) noexcept {
  void* memory = nullptr;
  const std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
  if (posix_memalign(&memory, boundary, std::max<std::size_t>(bytes, 1)) != 0) return nullptr;
  ++allocation_count;
  const std::ptrdiff_t held = held_bytes += static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
  for (auto most = most_held_bytes.load();
       most < held && !most_held_bytes.compare_exchange_weak(most, held);) {
  }
  return memory;
}

void release(void* memory) noexcept {
  held_bytes -= static_cast<std::ptrdiff_t>(malloc_usable_size(memory));
  std::free(memory);
}

constexpr std::align_val_t usual_alignment{__STDCPP_DEFAULT_NEW_ALIGNMENT__};

}  // namespace

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  void* const memory = allocate(bytes, alignment);
  if (memory == nullptr) throw std::bad_alloc{};
  return memory;
}

void* operator new(std::size_t bytes) {
  return operator new(bytes, usual_alignment);
}

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return allocate(bytes, usual_alignment);
}

void operator delete(void* memory) noexcept {
  release(memory);  // NOLINT(clang-analyzer-cplusplus.NewDelete): this is that very `delete`.
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  release(memory);
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  release(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  release(memory);
}

namespace muster::bench {

HeapMeter::HeapMeter() : bytes_at_start_{held_bytes}, allocations_at_start_{allocation_count} {
  most_held_bytes = bytes_at_start_;
}

std::ptrdiff_t HeapMeter::bytes() const {
  return held_bytes - bytes_at_start_;
}

std::ptrdiff_t HeapMeter::peak_bytes() const {
  return most_held_bytes - bytes_at_start_;
}

std::size_t HeapMeter::allocations() const {
  return allocation_count - allocations_at_start_;
}

}  // namespace muster::bench

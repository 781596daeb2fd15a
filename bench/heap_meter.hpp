#pragma once

#include <cstddef>

namespace muster::bench {

/// Measures the memory held through `operator new`, which linking this replaces for the process.
/// One meter at a time. Its figures are relative to its construction.
class HeapMeter {
 public:
  HeapMeter();

  [[nodiscard]] std::ptrdiff_t bytes() const;
  [[nodiscard]] std::ptrdiff_t peak_bytes() const;
  [[nodiscard]] std::size_t allocations() const;

 private:
  std::ptrdiff_t bytes_at_start_;
  std::size_t allocations_at_start_;
};

}  // namespace muster::bench

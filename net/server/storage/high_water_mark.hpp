#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>

namespace muster::net {

/// The number of the latest batch that this node knows to have been durable. It is kept apart from
/// the log, so that a log which has lost its end cannot pass for whole.
///
/// Its file is not synced: after a power cut it may be too low, but it is never too high.
class HighWaterMark {
 public:
  /// With an empty path, it lives in memory alone. Throws `std::runtime_error` if the file is there
  /// and holds no mark.
  explicit HighWaterMark(std::filesystem::path path);

  [[nodiscard]] std::uint64_t batch() const { return batch_; }
  /// Throws `std::runtime_error` if the file cannot be written.
  void raise_to(std::uint64_t batch);

 private:
  const std::filesystem::path path_;
  std::fstream file_;
  std::uint64_t batch_ = 0;
};

}  // namespace muster::net

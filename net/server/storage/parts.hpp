#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "muster/store/archive.hpp"
#include "server/storage/durable_log.hpp"

namespace muster::net {

/// Batches are numbered from 1, through all owners. A snapshot has the number of the last that it
/// covers.
struct Batch {
  std::uint64_t number = 0;
  bool is_snapshot = false;
  std::string bytes{};
  // They chain the log, so that a batch from another history cannot pass for the one of its number.
  std::uint64_t follows = 0;  ///< The `checksum` of the batch or snapshot before it.
  std::uint64_t checksum = 0;
  std::uint16_t format = store::present_format;
};

/// Each part has at most `most_bytes`, with its header. They view the batch, whose `checksum` it
/// sets.
[[nodiscard]] std::vector<DurableLog::Part> split(Batch& batch, std::size_t most_bytes);

/// Joins parts again. A batch whose last part never came is dropped, as its writer never relied on
/// it.
class Assembler {
 public:
  /// Throws `store::Unreadable` if the part is damaged, or of a later format.
  [[nodiscard]] std::optional<Batch> add(std::string_view part);

 private:
  Batch batch_;
  std::uint32_t parts_ = 0;
};

}  // namespace muster::net

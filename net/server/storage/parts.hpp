#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "muster/store/archive.hpp"
#include "server/storage/durable_log.hpp"

namespace muster::net {

/// Batches are numbered from 1, through all owners. Their checksums chain them, so that a batch
/// from another history cannot pass for the one of its number.
///
/// A snapshot has the number of the last batch that it covers, and follows that. It stands beside
/// the chain, so later batches can be stored before it and between its parts. In format 1 it is a
/// link of the chain.
struct Batch {
  std::uint64_t number = 0;
  bool is_snapshot = false;
  std::string bytes{};
  std::uint64_t follows = 0;  ///< The `checksum` of the batch before it.
  std::uint64_t checksum = 0;
  std::uint16_t format = store::present_format;
};

/// Cuts a batch into parts, which view its bytes.
class BatchSplitter {
 public:
  BatchSplitter(std::uint64_t number, bool is_snapshot, std::uint64_t follows,
                std::string_view bytes)
      : number_{number}, is_snapshot_{is_snapshot}, checksum_{follows}, rest_{bytes} {}

  /// The next ones, until they hold `bytes` or more. Each has at most `most_part_bytes` with its
  /// header.
  [[nodiscard]] std::vector<DurableLog::Part> take(std::size_t bytes, std::size_t most_part_bytes);
  [[nodiscard]] bool is_done() const { return rest_.empty(); }
  /// Once it is done, that of the batch.
  [[nodiscard]] std::uint64_t checksum() const { return checksum_; }

 private:
  std::uint64_t number_;
  bool is_snapshot_;
  std::uint64_t checksum_;
  std::string_view rest_;
  std::uint32_t parts_ = 0;
};

/// Joins parts again. A batch whose last part never came is dropped, as its writer never relied on
/// it.
class Assembler {
 public:
  /// Throws `store::Unreadable` if the part is damaged, or of a later format. A batch whose start
  /// is missing has the number 0.
  [[nodiscard]] std::optional<Batch> add(std::string_view part);

 private:
  struct Partial {
    Batch batch;
    std::uint32_t parts = 0;
  };

  Partial batch_;
  Partial snapshot_;
};

}  // namespace muster::net

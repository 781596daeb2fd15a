#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "server/storage/parts.hpp"
#include "server/storage/state_journal.hpp"

namespace muster::net {

/// How far a log goes, and how much it has grown since its last snapshot.
struct LogEnd {
  void note_batch(std::uint64_t its_checksum, std::size_t bytes);
  void note_snapshot(std::size_t bytes);
  [[nodiscard]] bool wants_snapshot(std::size_t least_bytes) const;

  std::uint64_t batch = 0;
  std::uint64_t checksum = 0;
  std::size_t snapshot_bytes = 0;
  std::size_t later_bytes = 0;
  std::size_t later_batches = 0;
};

/// Builds a state from the parts of a log.
///
/// Invariants:
/// 1. The journal has applied one snapshot, and then an unbroken chain of batches up to `end`.
/// 2. A part that is missing counts as a gap, until a later batch shows that the chain is whole.
class LogReader {
 public:
  using MakeJournal = std::function<std::unique_ptr<StateJournal>()>;

  explicit LogReader(MakeJournal make_journal) : make_journal_{std::move(make_journal)} {}

  /// See `DurableLog::Visit`. Throws `store::Unreadable` if it is damaged or does not fit.
  void add(std::optional<std::string_view> part);

  /// Whether the log may hold changes that the journal lacks.
  [[nodiscard]] bool has_gap() const { return lacks_a_part_ || !unchained_.empty(); }
  /// The least number that the log's last batch can have.
  [[nodiscard]] std::uint64_t last_batch_seen() const { return last_batch_seen_; }

  std::unique_ptr<StateJournal> journal;  ///< Null until a snapshot has been read.
  LogEnd end;

 private:
  void take_batch(Batch batch);
  void take_snapshot(const Batch& snapshot);

  MakeJournal make_journal_;
  Assembler assembler_;
  std::vector<Batch> unchained_;  // A snapshot that is still to come may lead to these.
  bool lacks_a_part_ = false;
  std::uint64_t last_batch_seen_ = 0;
};

}  // namespace muster::net

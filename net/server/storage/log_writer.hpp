#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/platform/process.hpp"
#include "server/storage/log_reader.hpp"

namespace muster::net {

/// Appends one owner's batches to a log, and its snapshots a little at a time in between. After an
/// exception other than `StoreLocked`, it is fit only to be destroyed.
///
/// Invariant: what a snapshot replaces is released only once a batch has followed its last part.
/// So a reader can always tell from the chain whether a part that it misses was needed.
class LogWriter {
 public:
  LogWriter(DurableLog& durable, const LogEnd& end, const Log& log, Metrics& metrics)
      : durable_{durable}, end_{end}, log_{log}, metrics_{metrics} {}

  /// Begins a new chain, whose first link is the batch after `number`.
  void start_from(std::uint64_t number, std::string_view snapshot);
  void append(DurableLog::Changes changes);

  /// Of the state after the last batch. Its bytes may come later. It lacks the players of so
  /// many erasures.
  void begin_snapshot(ForkedResult bytes, std::uint64_t erasures);
  /// Writes about as much of it as the last batch had, if its bytes have come. True if so.
  bool continue_snapshot();
  [[nodiscard]] bool may_begin_snapshot() const;

  /// Those of the last snapshot, once what it replaces has been released.
  [[nodiscard]] std::uint64_t erasures_released() const { return erasures_released_; }
  [[nodiscard]] const LogEnd& end() const { return end_; }
  [[nodiscard]] bool has_written_snapshot() const { return has_written_snapshot_; }

 private:
  struct Snapshot {
    ForkedResult bytes;
    LogEnd covers;
    std::uint64_t first_kept = 0;
    std::uint64_t erasures = 0;
    std::optional<BatchSplitter> parts{};
    std::size_t size = 0;
  };

  void write(BatchSplitter& splitter, std::size_t bytes, DurableLog::Changes changes);
  [[nodiscard]] bool await_bytes();
  void end_snapshot(std::size_t bytes, std::uint64_t first_kept);

  DurableLog& durable_;
  LogEnd end_;
  const Log& log_;
  Metrics& metrics_;
  std::optional<Snapshot> snapshot_;
  std::optional<std::uint64_t> to_release_;
  std::uint64_t erasures_written_ = 0;
  std::uint64_t erasures_released_ = 0;
  std::size_t last_batch_bytes_ = 1;
  Time next_snapshot_at_{};
  bool has_written_snapshot_ = false;
};

}  // namespace muster::net

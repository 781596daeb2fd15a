#include "server/storage/log_writer.hpp"

#include <cassert>
#include <utility>

#include "base/platform/clocks.hpp"
#include "base/platform/random.hpp"

namespace muster::net {

void LogWriter::start_from(std::uint64_t number, std::string_view snapshot) {
  const std::uint64_t first_kept = durable_.end();
  end_ = {.batch = number, .checksum = random_value<std::uint64_t>()};
  BatchSplitter parts{end_.batch, true, end_.checksum, snapshot};
  write(parts, snapshot.size(), {});
  end_snapshot(snapshot.size(), first_kept);
}

void LogWriter::append(DurableLog::Changes changes) {
  const std::string_view batch = changes.batch;
  assert(end_.batch > 0 && !batch.empty());
  BatchSplitter parts{end_.batch + 1, false, end_.checksum, batch};
  write(parts, batch.size(), changes);
  end_.note_batch(parts.checksum(), batch.size());
  last_batch_bytes_ = batch.size();
  if (to_release_) durable_.release_before(*std::exchange(to_release_, std::nullopt));
  erasures_released_ = erasures_written_;
}

// The splitter moves on only once its parts are durable.
void LogWriter::write(BatchSplitter& splitter, std::size_t bytes, DurableLog::Changes changes) {
  BatchSplitter rest = splitter;
  const std::vector<DurableLog::Part> parts = rest.take(bytes, durable_.most_part_bytes());
  durable_.append(parts, changes);
  splitter = rest;
  for (const DurableLog::Part& part : parts)
    metrics_.stored_bytes.Increment(static_cast<double>(part.bytes.size()));
}

void LogWriter::begin_snapshot(ForkedResult bytes, std::uint64_t erasures) {
  assert(!snapshot_);
  snapshot_ = Snapshot{std::move(bytes), end_, durable_.end(), erasures};
}

bool LogWriter::continue_snapshot() {
  if (!snapshot_ || (!snapshot_->parts && !await_bytes())) return false;
  write(*snapshot_->parts, last_batch_bytes_, {});
  if (!snapshot_->parts->is_done()) return true;
  erasures_written_ = std::max(erasures_written_, snapshot_->erasures);
  end_snapshot(snapshot_->size, snapshot_->first_kept);
  return true;
}

bool LogWriter::await_bytes() try {
  const std::optional<std::string_view> bytes = snapshot_->bytes();
  if (!bytes) return false;
  snapshot_->size = bytes->size();
  snapshot_->parts.emplace(snapshot_->covers.batch, true, snapshot_->covers.checksum, *bytes);
  return true;
} catch (const std::runtime_error& fault) {
  log_.warn("snapshot_failed", {{"reason", fault.what()}});
  snapshot_.reset();
  next_snapshot_at_ = steady_now() + std::chrono::minutes{1};
  return false;
}

void LogWriter::end_snapshot(std::size_t bytes, std::uint64_t first_kept) {
  end_.note_snapshot(bytes);
  to_release_ = first_kept;
  has_written_snapshot_ = true;
  snapshot_.reset();
  metrics_.snapshots.Increment();
}

bool LogWriter::may_begin_snapshot() const {
  return !snapshot_ && steady_now() >= next_snapshot_at_;
}

}  // namespace muster::net

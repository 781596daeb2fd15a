#include "server/storage/log_reader.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace muster::net {

void LogEnd::note_batch(std::uint64_t its_checksum, std::size_t bytes) {
  ++batch;
  checksum = its_checksum;
  later_bytes += bytes;
  ++later_batches;
}

void LogEnd::note_snapshot(std::size_t bytes) {
  snapshot_bytes = bytes;
  later_bytes = later_batches = 0;
}

// A batch takes time to read however small it is, so many are a reason too. But a snapshot waits
// until the log weighs twice as much as the last one, so that what is written follows what changed.
bool LogEnd::wants_snapshot(std::size_t least_bytes) const {
  constexpr std::size_t many_batches = 20'000;
  constexpr std::size_t weight_of_a_batch = 1024;
  if (later_batches > many_batches)
    return later_bytes + later_batches * weight_of_a_batch > 2 * snapshot_bytes;
  return later_bytes > std::max(least_bytes, 2 * snapshot_bytes);
}

void LogReader::add(std::optional<std::string_view> part) {
  lacks_a_part_ = lacks_a_part_ || !part;
  std::optional<Batch> batch = part ? assembler_.add(*part) : std::nullopt;
  if (!batch) return;
  if (batch->number == 0) {
    lacks_a_part_ = lacks_a_part_ || !batch->is_snapshot || !journal;
    return;
  }
  last_batch_seen_ = std::max(last_batch_seen_, batch->number);
  if (!batch->is_snapshot || batch->format == 1) lacks_a_part_ = false;
  batch->is_snapshot ? take_snapshot(*batch) : take_batch(std::move(*batch));
}

void LogReader::take_batch(Batch batch) {
  if (!journal || batch.follows != end.checksum) return unchained_.push_back(std::move(batch));
  assert(batch.number == end.batch + 1);
  journal->apply(batch.bytes, batch.format);
  end.note_batch(batch.checksum, batch.bytes.size());
}

// A reader that is so slow that the log is cut ahead of it starts again here.
void LogReader::take_snapshot(const Batch& snapshot) {
  const bool is_news = !journal || snapshot.number > end.batch ||
                       (snapshot.number == end.batch && snapshot.follows != end.checksum);
  end.note_snapshot(snapshot.bytes.size());
  if (is_news) {
    journal.reset();
    journal = make_journal_();
    journal->apply(snapshot.bytes, snapshot.format);
    end.batch = snapshot.number;
    end.checksum = snapshot.follows;
  }
  if (snapshot.format == 1 && snapshot.number == end.batch) end.checksum = snapshot.checksum;
  for (Batch& batch : std::exchange(unchained_, {})) {
    if (batch.number > snapshot.number) take_batch(std::move(batch));
  }
}

}  // namespace muster::net

#include "server/service/event_log.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace muster::net {

template <class Write>
void EventLog::append(std::size_t kind, Time now, const Write& write) {
  constexpr std::size_t chunk_bytes = std::size_t{224} << 10U;
  if (chunks_.empty() || chunks_.back().records.size() >= chunk_bytes ||
      now - chunks_.back().opened_at > lifetime_ / 16) {
    chunks_.push_back({.first = end_, .opened_at = now});
    chunks_.back().records.reserve(chunk_bytes + chunk_bytes / 8);
  }
  Chunk& chunk = chunks_.back();
  const std::size_t start = chunk.records.size();
  chunk.marks.push_back({static_cast<std::uint32_t>(start), static_cast<std::uint16_t>(kind)});
  write(chunk.records);
  ++end_;
  chunk.written_at = now;
  bytes_ += chunk.records.size() - start;
}

void EventLog::append(const wire::Event& event, Time now) {
  assert(event.sequence == end_);
  append(event.body.index(), now,
         [&](std::string& records) { wire::detail::Writer{records}.put(event); });
}

void EventLog::append(Entry event, Time now) {
  append(event.kind, now, [&](std::string& records) { records += event.record; });
}

void EventLog::skip_to(std::uint64_t sequence) {
  while (sequence != end_ && !chunks_.empty()) drop_oldest();
  end_ = sequence;
}

void EventLog::drop_expired(Time now) {
  while (!chunks_.empty() && now - chunks_.front().written_at > lifetime_) drop_oldest();
}

void EventLog::shrink(std::size_t most_bytes, std::uint64_t needed, Time grace) {
  while (bytes_ > most_bytes) {
    const Chunk& oldest = chunks_.front();
    if (oldest.first + oldest.marks.size() > needed && oldest.written_at > grace) return;
    drop_oldest();
  }
}

void EventLog::drop_oldest() {
  bytes_ -= chunks_.front().records.size();
  chunks_.pop_front();
  last_read_ = nullptr;
}

EventLog::Entry EventLog::operator[](std::uint64_t sequence) const {
  assert(first() <= sequence && sequence < end_);
  if (last_read_ == nullptr || sequence - last_read_->first >= last_read_->marks.size())
    last_read_ = &*std::prev(std::ranges::upper_bound(chunks_, sequence, {}, &Chunk::first));
  const Chunk& chunk = *last_read_;
  const std::size_t at = sequence - chunk.first;
  const std::size_t end =
      at + 1 < chunk.marks.size() ? chunk.marks[at + 1].start : chunk.records.size();
  return {chunk.marks[at].kind,
          std::string_view{chunk.records}.substr(0, end).substr(chunk.marks[at].start)};
}

wire::Event EventLog::decode(std::uint64_t sequence) const {
  return wire::decode<wire::Event>((*this)[sequence].record.substr(sizeof(std::uint32_t))).value();
}

}  // namespace muster::net

#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "muster/wire/events.hpp"

namespace muster::net {

/// The latest events, encoded once for all subscribers, and numbered from 1.
class EventLog {
 public:
  struct Entry {
    std::uint16_t kind = 0;
    std::string_view record{};  ///< With its length. It lives until the log changes.
  };

  explicit EventLog(Duration lifetime) : lifetime_{lifetime} {}

  /// Its sequence must be `end()`.
  void append(const wire::Event& event, Time now);
  void append(Entry event, Time now);
  /// Makes that the next event's number. Unless it is already, all before it are dropped.
  void skip_to(std::uint64_t sequence);
  void drop_expired(Time now);
  /// Drops the oldest until `most_bytes` are left, but none from `needed` on that was made after
  /// `grace`.
  void shrink(std::size_t most_bytes, std::uint64_t needed, Time grace);

  [[nodiscard]] std::uint64_t first() const {
    return chunks_.empty() ? end_ : chunks_.front().first;
  }
  /// The next event's number.
  [[nodiscard]] std::uint64_t end() const { return end_; }
  [[nodiscard]] Entry operator[](std::uint64_t sequence) const;
  [[nodiscard]] wire::Event decode(std::uint64_t sequence) const;
  /// Whether it may still have an event from that time, or before.
  [[nodiscard]] bool has_any_from(Time time) const {
    return !chunks_.empty() && chunks_.front().opened_at <= time;
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  struct Mark {
    std::uint32_t start = 0;
    std::uint16_t kind = 0;
  };

  /// Events are dropped by the chunk, so one is short in bytes and in time.
  struct Chunk {
    std::uint64_t first = 0;
    Time opened_at{};
    Time written_at{};
    std::string records{};
    std::vector<Mark> marks{};
  };

  template <class Write>
  void append(std::size_t kind, Time now, const Write& write);
  void drop_oldest();

  const Duration lifetime_;
  std::deque<Chunk> chunks_;
  mutable const Chunk* last_read_ = nullptr;
  std::uint64_t end_ = 1;
  std::size_t bytes_ = 0;
};

}  // namespace muster::net

#pragma once

// The parts of a record whose places depend on all that lies before them.

#include <array>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "buckets/short_bytes.hpp"
#include "matching/ticket/ticket_record.hpp"

namespace muster::matching {

struct AvoidedPlayers {
  std::span<const PlayerId> recent;
  std::span<const PlayerId> blocked;
  const void* end;

  [[nodiscard]] std::span<const PlayerId> both() const {
    return {recent.data(), recent.size() + blocked.size()};
  }
};

[[gnu::always_inline]] inline AvoidedPlayers avoid_lists_of(const TicketRecord& record) {
  const std::span<const Ping> pings = record.pings();
  const void* const begin = pings.data() + pings.size();
  if (!record.has_avoid_lists) return {{}, {}, begin};
  std::array<std::uint32_t, 2> counts{};
  std::memcpy(counts.data(), begin, sizeof counts);
  const PlayerId* const ids = static_cast<const PlayerId*>(begin) + 1;
  return {{ids, counts[0]}, {ids + counts[0], counts[1]}, ids + counts[0] + counts[1]};
}

/// Walks the strings at the end of a record.
class RecordStrings {
 public:
  RecordStrings(const TicketRecord& record, std::size_t skipped)
      : cursor_{static_cast<const char*>(avoid_lists_of(record).end)},
        end_{reinterpret_cast<const char*>(&record) + record.bytes},
        has_player_attributes_{record.has_player_attributes} {
    for (; skipped > 0; --skipped) next();
  }

  static RecordStrings of_attributes(const TicketRecord& record) {
    return {record, record.has_payloads ? 1U + record.party_size : 0U};
  }

  [[nodiscard]] bool empty() const { return cursor_ == end_; }

  std::string_view next() {
    std::uint16_t length = 0;
    std::memcpy(&length, cursor_, sizeof length);
    cursor_ += sizeof length + length;
    return {cursor_ - length, length};
  }

  Attribute next_attribute() {
    const auto owner = static_cast<std::uint8_t>(*cursor_++);
    Attribute attribute{next(), next()};
    if (owner != TicketRecord::whole_ticket) attribute.player = owner;
    return attribute;
  }

  /// Among the attributes that are left: the player's own, or else the ticket's.
  [[nodiscard]] [[gnu::always_inline]] std::string_view value_of(
      std::string_view name, std::optional<std::size_t> player) const {
    std::string_view tickets;
    for (RecordStrings rest = *this; !rest.empty();) {
      const Attribute attribute = rest.next_attribute();
      if (!buckets::are_equal(attribute.name, name)) continue;
      if (attribute.player == player || !has_player_attributes_) return attribute.value;
      if (!attribute.player) tickets = attribute.value;
    }
    return tickets;
  }

 private:
  const char* cursor_;
  const char* end_;
  bool has_player_attributes_;
};

}  // namespace muster::matching

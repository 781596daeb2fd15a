#include "matching/ticket/ticket_record.hpp"

#include <cstring>

#include "buckets/short_bytes.hpp"

namespace muster::matching {
namespace {

struct ListsInRecord {
  std::span<const PlayerId> recent;
  std::span<const PlayerId> blocked;
  const void* end;
};

[[gnu::always_inline]] inline ListsInRecord avoid_lists_of(const TicketRecord& record) {
  const std::span<const Ping> pings = record.pings();
  const void* const begin = pings.data() + pings.size();
  if (!record.has_avoid_lists) return {{}, {}, begin};
  std::array<std::uint32_t, 2> counts{};
  std::memcpy(counts.data(), begin, sizeof counts);
  const PlayerId* const ids = static_cast<const PlayerId*>(begin) + 1;
  return {{ids, counts[0]}, {ids + counts[0], counts[1]}, ids + counts[0] + counts[1]};
}

/// Walks the strings at the end of a record.
class Strings {
 public:
  Strings(const TicketRecord& record, std::size_t skipped)
      : cursor_{static_cast<const char*>(avoid_lists_of(record).end)},
        end_{reinterpret_cast<const char*>(&record) + record.bytes},
        has_player_attributes_{record.has_player_attributes} {
    for (; skipped > 0; --skipped) next();
  }

  static Strings of_attributes(const TicketRecord& record) {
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
    for (Strings rest = *this; !rest.empty();) {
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

}  // namespace

std::span<const PlayerId> TicketRecord::recent() const {
  return avoid_lists_of(*this).recent;
}

std::span<const PlayerId> TicketRecord::blocked() const {
  return avoid_lists_of(*this).blocked;
}

std::span<const PlayerId> TicketRecord::avoided() const {
  const ListsInRecord lists = avoid_lists_of(*this);
  return {lists.recent.data(), lists.recent.size() + lists.blocked.size()};
}

Player TicketRecord::player(std::size_t index) const {
  Player player{.id = players()[index],
                .rating = from_points(player_ratings()[index]),
                .payload = has_payloads ? Strings{*this, 1 + index}.next() : std::string_view{}};
  if (!has_details) return player;
  std::size_t pings_before = 0;
  for (const PlayerDetails& other : details().first(index)) pings_before += other.ping_count;
  player.roles = details()[index].roles();
  player.pings = pings().subspan(pings_before, details()[index].ping_count);
  player.streak = details()[index].streak;
  return player;
}

std::string_view TicketRecord::payload() const {
  return has_payloads ? Strings{*this, 0}.next() : std::string_view{};
}

std::string_view TicketRecord::attribute(std::string_view name,
                                         std::optional<std::size_t> player) const {
  return Strings::of_attributes(*this).value_of(name, player);
}

// The attributes lie behind all else, so it finds their beginning only once.
void TicketRecord::read_attributes(std::span<const std::string> names, std::size_t player,
                                   std::string_view* values) const {
  const Strings all = Strings::of_attributes(*this);
  for (const std::string& name : names) *values++ = all.value_of(name, player);
}

std::vector<Attribute> TicketRecord::attributes() const {
  std::vector<Attribute> all;
  for (Strings strings = Strings::of_attributes(*this); !strings.empty();) {
    all.push_back(strings.next_attribute());
  }
  return all;
}

TicketRequest RequestViews::of(const TicketRecord& record) {
  attributes_.clear();
  for (Strings strings = Strings::of_attributes(record); !strings.empty();)
    attributes_.push_back(strings.next_attribute());
  players_.resize(record.party_size);
  for (std::size_t at = 0; at < players_.size(); ++at) players_[at] = record.player(at);
  return {.mode = record.mode,
          .players = players_,
          .attributes = attributes_,
          .ranked = record.ranked,
          .ignore_window = record.ignores_window,
          .queued_at = record.queued_at,
          .party = record.party,
          .trace = record.view().trace(),
          .payload = record.payload(),
          .recent = record.recent(),
          .blocked = record.blocked(),
          .no_fill = record.no_fill};
}

}  // namespace muster::matching

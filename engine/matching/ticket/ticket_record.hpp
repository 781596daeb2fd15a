#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "buckets/pool_table.hpp"
#include "matching/ticket/command.hpp"
#include "matching/ticket/points.hpp"
#include "muster/limits.hpp"
#include "muster/result.hpp"
#include "muster/ticket.hpp"

namespace muster::matching {

/// What only some modes read of a player.
struct PlayerDetails {
  std::int16_t streak;
  std::uint8_t ping_count;
  std::uint8_t role_count;
  std::array<RoleId, limits::roles> role_ids;

  [[nodiscard]] std::span<const RoleId> roles() const { return {role_ids.data(), role_count}; }
};

/// The head of a ticket's bytes, which are the same in the ingress and in the store:
///
///     TicketRecord | player ids | player ratings | details | pings | avoid lists | strings
///
/// The last four are there only if they are used. The avoid lists are two 32-bit counts and then
/// the ids. The strings, each behind a 16-bit length, are the payloads (the ticket's, then each
/// player's) and the attributes (a byte for the owner, the name, the value). A plain solo ticket
/// fits one cache line, and a party of six or a solo with seven pings two.
struct TicketRecord {
  /// In `queued_at`, until admission: the wait begins then.
  static constexpr Time on_admission = Time::max();
  /// The owner of an attribute that is no one player's.
  static constexpr std::uint8_t whole_ticket = 255;
  static constexpr std::size_t most_variants = 63;

  TicketId id;
  CommandKind kind;
  std::uint8_t party_size;
  ModeId mode;
  std::uint16_t bytes;
  bool ranked : 1;
  bool ignores_window : 1;
  bool has_trace : 1;
  bool has_payloads : 1;
  bool has_details : 1;
  bool has_avoid_lists : 1;  ///< Only with details, which bring the ids into alignment.
  bool no_fill : 1;
  bool has_player_attributes : 1;
  bool has_rating_range : 1;  ///< It has a `min_rating` or a `max_rating`.
  bool has_variants : 1;      ///< It may play in several ways: see `VariantTable`.
  std::uint8_t variant : 6;   ///< From 1 in order of preference, or 0 if it is no variant.
  Rating rating;              ///< Set by admission.
  buckets::PoolId pool;       ///< Set by admission.
  Time queued_at;
  TraceId trace;
  PartyId party;

  [[nodiscard]] static TicketRecord& at(std::byte* bytes) {
    return *std::launder(reinterpret_cast<TicketRecord*>(bytes));
  }
  [[nodiscard]] static const TicketRecord& at(const std::byte* bytes) {
    return *std::launder(reinterpret_cast<const TicketRecord*>(bytes));
  }

  [[nodiscard]] static const TicketRecord& of(const Ticket& ticket) { return *ticket.record_; }

  /// Copies whole cache lines, which must be readable here and writable there.
  void copy_to(std::byte* place) const {
    for (std::size_t done = 0; done < bytes; done += buckets::cache_line_bytes)
      std::memcpy(place + done, reinterpret_cast<const std::byte*>(this) + done,
                  buckets::cache_line_bytes);
  }

  /// In the store, its compiled values follow it, from this offset on.
  [[nodiscard]] std::size_t values_offset() const { return (std::size_t{bytes} + 7) / 8 * 8; }
  [[nodiscard]] const std::uint64_t* compiled_values() const {
    return reinterpret_cast<const std::uint64_t*>(this) + values_offset() / 8;
  }
  /// Copies it with its values, which take up to `values_offset()` plus their own size.
  void copy_to(std::byte* place, std::span<const std::uint64_t> values) const {
    std::memcpy(place, this, bytes);
    std::ranges::copy(std::as_bytes(values), place + values_offset());
  }

  [[nodiscard]] Ticket view() const { return Ticket{*this}; }
  /// A first variant has its ticket's place, and the others follow those who came at the same time.
  /// No id reaches the bits that say so.
  [[nodiscard]] buckets::Seniority seniority() const {
    const std::uint64_t place = variant == 0 ? 0 : variant - 1U;
    return {to_ns(queued_at), static_cast<std::uint64_t>(id) | place << 56U};
  }

  [[nodiscard]] std::span<const PlayerId> players() const {
    return {reinterpret_cast<const PlayerId*>(this + 1), party_size};
  }
  [[nodiscard]] std::span<const Rating> player_ratings() const {
    return {reinterpret_cast<const Rating*>(players().data() + party_size), party_size};
  }

  /// Empty, or one for each player.
  [[nodiscard]] std::span<const PlayerDetails> details() const {
    return {reinterpret_cast<const PlayerDetails*>(player_ratings().data() + party_size),
            has_details ? party_size : 0U};
  }
  [[nodiscard]] std::span<const RoleId> roles_of(std::size_t player) const {
    return has_details ? details()[player].roles() : std::span<const RoleId>{};
  }
  /// Those of all players, player by player.
  [[nodiscard]] std::span<const Ping> pings() const {
    std::size_t count = 0;
    for (const PlayerDetails& player : details()) count += player.ping_count;
    return {reinterpret_cast<const Ping*>(details().data() + details().size()), count};
  }
  [[nodiscard]] std::span<const PlayerId> recent() const;
  [[nodiscard]] std::span<const PlayerId> blocked() const;

  [[nodiscard]] Player player(std::size_t index) const;
  [[nodiscard]] std::string_view payload() const;
  /// The player's own if `player` is given and has one, or else the ticket's.
  [[nodiscard]] std::string_view attribute(std::string_view name,
                                           std::optional<std::size_t> player = {}) const;
  [[nodiscard]] std::vector<Attribute> attributes() const;
};

static_assert(offsetof(TicketRecord, kind) == offsetof(Request, kind));
static_assert(sizeof(TicketRecord) + sizeof(PlayerId) + sizeof(Rating) <= 64);

/// Turns records back into requests. Each lives until the next, and as long as its record.
class RequestViews {
 public:
  [[nodiscard]] TicketRequest of(const TicketRecord& record);

 private:
  std::vector<Attribute> attributes_;
  std::vector<Player> players_;
};

/// A record outside the store.
class RecordCopy {
 public:
  explicit RecordCopy(const TicketRecord& record, std::span<const std::uint64_t> values = {})
      : lines_((record.values_offset() + values.size_bytes() + sizeof(Line) - 1) / sizeof(Line)) {
    record.copy_to(lines_.front().data(), values);
  }

  [[nodiscard]] TicketRecord& operator*() { return TicketRecord::at(lines_.front().data()); }
  [[nodiscard]] const TicketRecord& operator*() const {
    return TicketRecord::at(lines_.front().data());
  }

 private:
  struct alignas(TicketRecord) Line : std::array<std::byte, buckets::cache_line_bytes> {};

  std::vector<Line> lines_;
};

}  // namespace muster::matching

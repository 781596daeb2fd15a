#include "matching/ticket/encoded_ticket.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstring>
#include <limits>

#include "buckets/short_bytes.hpp"
#include "muster/attributes.hpp"

namespace muster::matching {
namespace {

using Length = std::uint16_t;

class Writer {
 public:
  explicit Writer(std::byte* cursor) : cursor_{cursor} {}

  template <class Value>
  void value(const Value& value) {
    std::memcpy(cursor_, &value, sizeof value);
    cursor_ += sizeof value;
  }

  template <class Value>
  [[gnu::always_inline]] void values(std::span<const Value> values) {
    cursor_ = buckets::copy_bytes(values.data(), values.size_bytes(), cursor_);
  }

  [[gnu::always_inline]] void string(std::string_view text) {
    value(static_cast<Length>(text.size()));
    values(std::span{text});
  }

  [[nodiscard]] std::byte* cursor() const { return cursor_; }

 private:
  std::byte* cursor_;
};

bool has_details(const Player& player) {
  return !player.roles.empty() || !player.pings.empty() || player.streak != 0;
}

bool has_avoid_lists(const TicketRequest& request) {
  return !request.recent.empty() || !request.blocked.empty();
}

std::optional<Refusal> check_details(const Player& player) {
  if (player.roles.size() > limits::roles) {
    return Refusal{Code::invalid_roles, "a player can list at most 8 roles"};
  }
  std::uint64_t seen = 0;
  for (const Ping& ping : player.pings) {
    const auto datacenter = static_cast<std::size_t>(ping.datacenter);
    if (datacenter >= limits::datacenters || (seen >> datacenter & 1U) != 0) {
      return Refusal{Code::invalid_ping, "a ping's data centre is unknown, or is listed twice"};
    }
    if (ping.time < Latency{}) return Refusal{Code::invalid_ping, "a ping cannot be negative"};
    seen |= std::uint64_t{1} << datacenter;
  }
  return std::nullopt;
}

std::optional<Refusal> check_players(std::span<const Player> players) {
  if (players.empty()) return Refusal{Code::empty_party, "a ticket needs at least one player"};
  if (players.size() > limits::party_size) {
    return Refusal{Code::party_too_large, "a party can have at most 128 players"};
  }
  for (auto player = players.begin(); player != players.end(); ++player) {
    if (std::isnan(player->rating) || std::abs(player->rating) > limits::rating) {
      return Refusal{Code::invalid_rating, "a rating must be a number from -1000000 to 1000000"};
    }
    if (player->payload.size() > limits::player_payload_bytes) {
      return Refusal{Code::payload_too_large, "a player's payload can have at most 128 bytes"};
    }
    if (std::ranges::find(players.begin(), player, player->id, &Player::id) != player) {
      return Refusal{Code::duplicate_player, "a player is in the party twice"};
    }
    if (const auto refusal = check_details(*player)) return refusal;
  }
  return std::nullopt;
}

bool bounds_ratings(const Attribute& attribute) {
  return attribute.name == attributes::min_rating || attribute.name == attributes::max_rating;
}

std::optional<Refusal> check_attributes(std::span<const Attribute> attributes,
                                        std::size_t players) {
  for (auto each = attributes.begin(); each != attributes.end(); ++each) {
    if (each->name.empty() || each->name.size() > limits::name_bytes) {
      return Refusal{Code::invalid_attribute, "an attribute's name must have 1 to 64 bytes"};
    }
    if (each->value.size() > limits::attribute_value_bytes) {
      return Refusal{Code::invalid_attribute, "an attribute's value can have at most 255 bytes"};
    }
    if (each->player >= players) {
      return Refusal{Code::invalid_attribute, "an attribute's player is not in the ticket"};
    }
    const bool is_rating = attributes::is_rating(each->name);
    std::size_t siblings = 0;
    for (const Attribute& other : std::span{attributes.begin(), each}) {
      if (other.player != each->player) continue;
      if (buckets::are_equal(other.name, each->name)) {
        return Refusal{Code::invalid_attribute, "an attribute is given twice"};
      }
      if (attributes::is_rating(other.name) == is_rating &&
          ++siblings == (is_rating ? limits::rating_attributes : limits::attributes)) {
        return Refusal{Code::invalid_attribute,
                       "a ticket or player can have at most 16 attributes, and 80 ratings"};
      }
    }
  }
  return std::nullopt;
}

std::optional<Refusal> check_avoid_lists(const TicketRequest& request) {
  if (request.recent.size() + request.blocked.size() > limits::avoided_players) {
    return Refusal{Code::ticket_too_large, "recent and blocked can hold 2048 players together"};
  }
  const auto is_blocked = [&](const Player& player) {
    return std::ranges::count(request.blocked, player.id) > 0;
  };
  if (request.players.size() > 1 && std::ranges::any_of(request.players, is_blocked)) {
    return Refusal{Code::member_blocked, "a member of the party blocks another"};
  }
  return std::nullopt;
}

[[gnu::always_inline]] inline void write_details(const TicketRequest& request, Writer& tail) {
  constexpr int longest_streak = std::numeric_limits<std::int16_t>::max();
  for (const Player& player : request.players) {
    PlayerDetails details{.streak = static_cast<std::int16_t>(
                              std::clamp(player.streak, -longest_streak, longest_streak)),
                          .ping_count = static_cast<std::uint8_t>(player.pings.size()),
                          .role_count = static_cast<std::uint8_t>(player.roles.size()),
                          .role_ids = {}};
    std::byte* const place = tail.cursor();
    tail.value(details);
    buckets::copy_bytes(player.roles.data(), player.roles.size_bytes(),
                        place + offsetof(PlayerDetails, role_ids));
  }
  for (const Player& player : request.players) tail.values(player.pings);
  if (!has_avoid_lists(request)) return;
  tail.value(static_cast<std::uint32_t>(request.recent.size()));
  tail.value(static_cast<std::uint32_t>(request.blocked.size()));
  tail.values(request.recent);
  tail.values(request.blocked);
}

// The limit counts every optional part, whether it is there or not.
[[gnu::always_inline]] inline Result<RecordShape> measure(const TicketRequest& request) {
  const std::size_t size = request.players.size();
  std::size_t ping_bytes = 0;
  std::size_t payload_bytes = request.payload.size();
  RecordShape shape{.has_details = has_avoid_lists(request),
                    .has_avoid_lists = has_avoid_lists(request)};
  for (const Player& player : request.players) {
    ping_bytes += player.pings.size_bytes();
    payload_bytes += player.payload.size();
    shape.has_details = shape.has_details || has_details(player);
  }
  shape.has_payloads = payload_bytes > 0;

  std::size_t always = sizeof(TicketRecord) + size * (sizeof(PlayerId) + sizeof(Rating));
  for (const Attribute& attribute : request.attributes)
    always += 1 + 2 * sizeof(Length) + attribute.name.size() + attribute.value.size();
  const std::size_t details = size * sizeof(PlayerDetails) + ping_bytes;
  const std::size_t lists = sizeof(PlayerId) * (1 + request.recent.size() + request.blocked.size());
  const std::size_t payloads = sizeof(Length) * (1 + size) + payload_bytes;
  if (always + details + lists + payloads > limits::ticket_bytes)
    return Refusal{Code::ticket_too_large, "all that a ticket holds must fit in 32768 bytes"};
  shape.bytes = static_cast<std::uint16_t>(always + (shape.has_details ? details : 0) +
                                           (shape.has_avoid_lists ? lists : 0) +
                                           (shape.has_payloads ? payloads : 0));
  return shape;
}

void write_attributes(std::span<const Attribute> all, Writer& tail, TicketRecord& record) {
  for (const Attribute& attribute : all) {
    tail.value(static_cast<std::uint8_t>(attribute.player.value_or(TicketRecord::whole_ticket)));
    tail.string(attribute.name);
    tail.string(attribute.value);
    if (attribute.player) record.has_player_attributes = true;
    if (bounds_ratings(attribute)) record.has_rating_range = true;
    if (attribute.name == attributes::modes || attributes::is_rating(attribute.name))
      record.has_variants = true;
  }
}

}  // namespace

Result<RecordShape> shape_of(const TicketRequest& request) {
  if (request.payload.size() > limits::ticket_payload_bytes) {
    return Refusal{Code::payload_too_large, "a ticket's payload can have at most 1024 bytes"};
  }
  if (const auto refusal = check_players(request.players)) return *refusal;
  if (has_avoid_lists(request)) {
    if (const auto refusal = check_avoid_lists(request)) return *refusal;
  }
  if (const auto refusal = check_attributes(request.attributes, request.players.size()))
    return *refusal;
  return measure(request);
}

std::optional<Refusal> check_request(const TicketRequest& request) {
  const Result<RecordShape> shape = shape_of(request);
  return shape ? std::nullopt : std::optional{shape.error()};
}

TicketRecord& write_record(const TicketRequest& request, RecordShape shape, CommandKind kind,
                           std::byte* place) noexcept {
  TicketRecord& record = *new (place) TicketRecord{
      .id = {},
      .kind = kind,
      .party_size = static_cast<std::uint8_t>(request.players.size()),
      .mode = request.mode,
      .bytes = shape.bytes,
      .ranked = request.ranked,
      .ignores_window = request.ignore_window,
      .has_trace = request.trace.has_value(),
      .has_payloads = shape.has_payloads,
      .has_details = shape.has_details,
      .has_avoid_lists = shape.has_avoid_lists,
      .no_fill = request.no_fill,
      .has_player_attributes = false,
      .has_rating_range = false,
      .has_variants = false,
      .variant = 0,
      .rating = 0,
      .pool = 0,
      .queued_at = request.queued_at.value_or(TicketRecord::on_admission),
      .trace = request.trace.value_or(TraceId{}),
      .party = request.party,
  };
  Writer ids{place + sizeof(TicketRecord)};
  Writer tail{place + sizeof(TicketRecord) + request.players.size() * sizeof(PlayerId)};
  for (const Player& player : request.players) {
    ids.value(player.id);
    tail.value(static_cast<Rating>(to_points(player.rating)));
  }
  if (shape.has_details) write_details(request, tail);
  if (shape.has_payloads) {
    tail.string(request.payload);
    for (const Player& player : request.players) tail.string(player.payload);
  }
  write_attributes(request.attributes, tail, record);
  assert(tail.cursor() == place + shape.bytes);
  return record;
}

EncodedTicket::EncodedTicket(const TicketRequest& request, CommandKind kind) {
  write_record(request, *measure(request), kind, buffer_.data());
}

}  // namespace muster::matching

#include "matching/ticket/encoded_ticket.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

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
  void values(std::span<const Value> values) {
    cursor_ = std::ranges::copy(std::as_bytes(values), cursor_).out;
  }

  void string(std::string_view text) {
    value(static_cast<Length>(text.size()));
    values(std::span{text});
  }

  [[nodiscard]] const std::byte* cursor() const { return cursor_; }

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
      if (other.name == each->name) {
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

// As if every optional part were there.
std::size_t most_bytes_of(const TicketRequest& request) {
  std::size_t bytes = sizeof(TicketRecord) + sizeof(Length) + request.payload.size() +
                      sizeof(PlayerId) * (1 + request.recent.size() + request.blocked.size());
  for (const Player& player : request.players) {
    bytes += sizeof(PlayerId) + sizeof(Rating) + sizeof(PlayerDetails) + player.pings.size_bytes() +
             sizeof(Length) + player.payload.size();
  }
  for (const Attribute& attribute : request.attributes) {
    bytes += 1 + 2 * sizeof(Length) + attribute.name.size() + attribute.value.size();
  }
  return bytes;
}

void write_details(const TicketRequest& request, Writer& tail) {
  constexpr int longest_streak = std::numeric_limits<std::int16_t>::max();
  for (const Player& player : request.players) {
    PlayerDetails details{.streak = static_cast<std::int16_t>(
                              std::clamp(player.streak, -longest_streak, longest_streak)),
                          .ping_count = static_cast<std::uint8_t>(player.pings.size()),
                          .role_count = static_cast<std::uint8_t>(player.roles.size()),
                          .role_ids = {}};
    std::ranges::copy(player.roles, details.role_ids.begin());
    tail.value(details);
  }
  for (const Player& player : request.players) tail.values(player.pings);
  if (!has_avoid_lists(request)) return;
  tail.value(static_cast<std::uint32_t>(request.recent.size()));
  tail.value(static_cast<std::uint32_t>(request.blocked.size()));
  tail.values(request.recent);
  tail.values(request.blocked);
}

// Most tickets have only ids and ratings, and take a short way through checking and writing.
bool is_bare(const TicketRequest& request) {
  std::size_t extras = request.payload.size() | request.attributes.size() | request.recent.size() |
                       request.blocked.size();
  for (const Player& player : request.players)
    extras |= player.payload.size() | player.roles.size() | player.pings.size() |
              static_cast<unsigned>(player.streak);
  return extras == 0;
}

bool has_sound_players(std::span<const Player> players) {
  bool is_sound = !players.empty() && players.size() <= limits::party_size;
  for (std::size_t at = 0; is_sound && at < players.size(); ++at) {
    is_sound = std::abs(players[at].rating) <= limits::rating;
    for (const Player& other : players.first(at)) is_sound = is_sound && other.id != players[at].id;
  }
  return is_sound;
}

/// Which of a record's optional parts are there.
struct Parts {
  bool payloads = false;
  bool details = false;
  bool player_attributes = false;
  bool rating_range = false;
  bool variants = false;
};

[[gnu::noinline]] Parts write_optional_parts(const TicketRequest& request, Writer& tail) {
  const auto has_payload = [](const Player& player) { return !player.payload.empty(); };
  Parts parts{!request.payload.empty() || std::ranges::any_of(request.players, has_payload),
              has_avoid_lists(request) || std::ranges::any_of(request.players, has_details)};
  if (parts.details) write_details(request, tail);
  if (parts.payloads) {
    tail.string(request.payload);
    for (const Player& player : request.players) tail.string(player.payload);
  }
  for (const Attribute& attribute : request.attributes) {
    tail.value(static_cast<std::uint8_t>(attribute.player.value_or(TicketRecord::whole_ticket)));
    tail.string(attribute.name);
    tail.string(attribute.value);
    parts.player_attributes = parts.player_attributes || attribute.player;
    parts.rating_range = parts.rating_range || bounds_ratings(attribute);
    parts.variants = parts.variants || attribute.name == attributes::modes ||
                     attributes::is_rating(attribute.name);
  }
  return parts;
}

[[gnu::noinline]] std::optional<Refusal> check_all(const TicketRequest& request) {
  if (request.payload.size() > limits::ticket_payload_bytes) {
    return Refusal{Code::payload_too_large, "a ticket's payload can have at most 1024 bytes"};
  }
  if (const auto refusal = check_players(request.players)) return refusal;
  if (has_avoid_lists(request)) {
    if (const auto refusal = check_avoid_lists(request)) return refusal;
  }
  if (const auto refusal = check_attributes(request.attributes, request.players.size())) {
    return refusal;
  }
  if (most_bytes_of(request) > limits::ticket_bytes) {
    return Refusal{Code::ticket_too_large, "all that a ticket holds must fit in 32768 bytes"};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Refusal> check_request(const TicketRequest& request) {
  if (is_bare(request) && has_sound_players(request.players)) return std::nullopt;
  return check_all(request);
}

EncodedTicket::EncodedTicket(const TicketRequest& request, CommandKind kind) {
  const std::size_t size = request.players.size();
  Writer ids{buffer_.data() + sizeof(TicketRecord)};
  Writer tail{buffer_.data() + sizeof(TicketRecord) + size * sizeof(PlayerId)};
  for (const Player& player : request.players) {
    ids.value(player.id);
    tail.value(static_cast<Rating>(to_points(player.rating)));
  }
  const Parts parts = is_bare(request) ? Parts{} : write_optional_parts(request, tail);

  new (buffer_.data()) TicketRecord{
      .id = {},
      .kind = kind,
      .party_size = static_cast<std::uint8_t>(request.players.size()),
      .mode = request.mode,
      .bytes = static_cast<std::uint16_t>(tail.cursor() - buffer_.data()),
      .ranked = request.ranked,
      .ignores_window = request.ignore_window,
      .has_trace = request.trace.has_value(),
      .has_payloads = parts.payloads,
      .has_details = parts.details,
      .has_avoid_lists = has_avoid_lists(request),
      .no_fill = request.no_fill,
      .has_player_attributes = parts.player_attributes,
      .has_rating_range = parts.rating_range,
      .has_variants = parts.variants,
      .variant = 0,
      .rating = 0,
      .pool = 0,
      .queued_at = request.queued_at.value_or(TicketRecord::on_admission),
      .trace = request.trace.value_or(TraceId{}),
      .party = request.party,
  };
}

}  // namespace muster::matching

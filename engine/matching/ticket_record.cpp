#include "matching/ticket_record.hpp"

#include <algorithm>
#include <cstring>

namespace muster::matching {
namespace {

using Length = std::uint16_t;

class Writer {
 public:
  explicit Writer(std::byte* cursor) : cursor_{cursor} {}

  template <class Number>
  void number(Number value) {
    std::memcpy(cursor_, &value, sizeof value);
    cursor_ += sizeof value;
  }

  void string(std::string_view text) {
    number(static_cast<Length>(text.size()));
    cursor_ = std::ranges::copy(std::as_bytes(std::span{text}), cursor_).out;
  }

  [[nodiscard]] const std::byte* cursor() const { return cursor_; }

 private:
  std::byte* cursor_;
};

/// Walks the strings at the end of a record.
class Strings {
 public:
  Strings(const TicketRecord& record, std::size_t skipped)
      : cursor_{reinterpret_cast<const char*>(record.player_ratings().data() + record.party_size)},
        end_{reinterpret_cast<const char*>(&record) + record.bytes} {
    for (; skipped > 0; --skipped) next();
  }

  static Strings of_attributes(const TicketRecord& record) {
    return {record, record.has_payloads ? 1U + record.party_size : 0U};
  }

  [[nodiscard]] bool empty() const { return cursor_ == end_; }

  std::string_view next() {
    Length length = 0;
    std::memcpy(&length, cursor_, sizeof length);
    cursor_ += sizeof length + length;
    return {cursor_ - length, length};
  }

 private:
  const char* cursor_;
  const char* end_;
};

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
  }
  return std::nullopt;
}

std::optional<Refusal> check_attributes(std::span<const Attribute> attributes) {
  if (attributes.size() > limits::attributes) {
    return Refusal{Code::invalid_attribute, "a ticket can have at most 16 attributes"};
  }
  for (auto each = attributes.begin(); each != attributes.end(); ++each) {
    if (each->name.empty() || each->name.size() > limits::name_bytes) {
      return Refusal{Code::invalid_attribute, "an attribute's name must have 1 to 64 bytes"};
    }
    if (each->value.size() > limits::attribute_value_bytes) {
      return Refusal{Code::invalid_attribute, "an attribute's value can have at most 255 bytes"};
    }
    if (std::ranges::find(attributes.begin(), each, each->name, &Attribute::name) != each) {
      return Refusal{Code::invalid_attribute, "an attribute is given twice"};
    }
  }
  return std::nullopt;
}

}  // namespace

Player TicketRecord::player(std::size_t index) const {
  return {.id = players()[index],
          .rating = from_points(player_ratings()[index]),
          .payload = has_payloads ? Strings{*this, 1 + index}.next() : std::string_view{}};
}

std::string_view TicketRecord::payload() const {
  return has_payloads ? Strings{*this, 0}.next() : std::string_view{};
}

std::string_view TicketRecord::attribute(std::string_view name) const {
  for (Strings strings = Strings::of_attributes(*this); !strings.empty();) {
    const Attribute attribute{strings.next(), strings.next()};
    if (attribute.name == name) return attribute.value;
  }
  return {};
}

std::vector<Attribute> TicketRecord::attributes() const {
  std::vector<Attribute> all;
  for (Strings strings = Strings::of_attributes(*this); !strings.empty();) {
    all.push_back({strings.next(), strings.next()});
  }
  return all;
}

std::optional<Refusal> check_request(const TicketRequest& request) {
  if (request.payload.size() > limits::ticket_payload_bytes) {
    return Refusal{Code::payload_too_large, "a ticket's payload can have at most 1024 bytes"};
  }
  if (const auto refusal = check_players(request.players)) return refusal;
  return check_attributes(request.attributes);
}

EncodedTicket::EncodedTicket(const TicketRequest& request, CommandKind kind) {
  const auto has_payload = [](const Player& player) { return !player.payload.empty(); };
  const bool has_payloads =
      !request.payload.empty() || std::ranges::any_of(request.players, has_payload);

  Writer tail{buffer_.data() + sizeof(TicketRecord)};
  for (const Player& player : request.players) tail.number(player.id);
  for (const Player& player : request.players) {
    tail.number(static_cast<Rating>(to_points(player.rating)));
  }
  if (has_payloads) {
    tail.string(request.payload);
    for (const Player& player : request.players) tail.string(player.payload);
  }
  for (const Attribute& attribute : request.attributes) {
    tail.string(attribute.name);
    tail.string(attribute.value);
  }

  new (buffer_.data()) TicketRecord{
      .id = {},
      .kind = kind,
      .party_size = static_cast<std::uint8_t>(request.players.size()),
      .mode = request.mode,
      .bytes = static_cast<std::uint16_t>(tail.cursor() - buffer_.data()),
      .ranked = request.ranked,
      .ignores_window = request.ignore_window,
      .has_trace = request.trace.has_value(),
      .has_payloads = has_payloads,
      .rating = 0,
      .pool = 0,
      .queued_at = request.queued_at.value_or(TicketRecord::on_admission),
      .trace = request.trace.value_or(TraceId{}),
      .party = request.party,
  };
}

}  // namespace muster::matching

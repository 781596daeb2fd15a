#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "muster/wire/changes.hpp"

/// Describes the wire records at run time, from their one list of fields. JSON, text ids and the
/// OpenAPI document all work from this description, on the records' bytes.
namespace muster::net::schema {

struct Type;

struct Field {
  std::string_view name;
  const Type* type = nullptr;
  bool may_be_none = false;  ///< An id that JSON leaves out if it is 0.
  bool is_required = false;  ///< In a request in JSON, because its zero would be a trap.

  /// In JSON, its own fields stand in its place.
  [[nodiscard]] bool is_inlined() const;
};

struct Type {
  enum class Kind : std::uint8_t {
    flag,
    whole,
    number,
    id,  ///< A `u64`, which in JSON is a string.
    player,
    choice,
    text,
    key,
    list,
    attributes,  ///< A list, which in JSON is an object.
    optional,
    record,
    one_of  ///< A `u16` that counts its fields from 1, and that one's record.
  };

  Kind kind{};
  std::size_t bytes = 0;  ///< On the wire, if that is fixed.
  bool is_signed = false;
  const Type* item = nullptr;
  std::string name{};  ///< Of a record.
  std::vector<Field> fields{};
  std::vector<std::string_view> choices{};

  /// In JSON, so with those of inlined records. Null if there is none.
  [[nodiscard]] const Field* find(std::string_view field) const;
};

/// In JSON, a record has `field` if, and only if, its `selector` is one of the `values`.
struct Dependency {
  std::string_view record;
  std::string_view field;
  std::string_view selector;
  std::string_view values;
};
inline constexpr auto dependencies = std::to_array<Dependency>({
    {"Result", "winner", "kind", "win"},
    {"Result", "places", "kind", "placements"},
    {"PartyAction", "mode", "action", "create, set_wish"},
    {"PartyAction", "party", "action", "join, accept, decline"},
    {"PartyAction", "other", "action", "invite, kick, transfer_lead"},
});

/// The names of an enum's values, or of a variant's records, in order and with commas.
template <class Choice>
inline constexpr std::string_view names_of{};
template <>
inline constexpr std::string_view names_of<wire::Event::Body> =
    "match, ticket_ended, backfill, offer_ended, ready_check, assignment, released, match_aborted, "
    "ticket_returned, penalised, bot_replaced, game_ended, ratings_changed, party_changed, "
    "member_left, invitation, server_requested";
template <>
inline constexpr std::string_view names_of<wire::PartyAction::Action> =
    "create, join, leave, disconnect, ready, unready, update, accept, decline, invite, kick, "
    "transfer_lead, set_wish, start_matching, stop_matching, rematch, return_from_match";
template <>
inline constexpr std::string_view names_of<wire::Answer::Action> = "accept, decline, leave";
template <>
inline constexpr std::string_view names_of<wire::ReportPlayer::Action> = "joined, left, eliminated";
template <>
inline constexpr std::string_view names_of<wire::Hello::IdForm> = "numbers, text";
template <>
inline constexpr std::string_view names_of<wire::List::What> = "tickets, matches, parties";
template <>
inline constexpr std::string_view names_of<wire::Watch::Of> = "queues, party, match";
template <>
inline constexpr std::string_view names_of<Availability::Status> = "open, paused, closed";
template <>
inline constexpr std::string_view names_of<EndReason> =
    "completed, surrender, aborted, abandoned, timed_out, instance_lost";
template <>
inline constexpr std::string_view names_of<wire::PastMatch::Ending> =
    "unknown, completed, surrender, aborted, abandoned, timed_out, instance_lost, never_began";
template <>
inline constexpr std::string_view names_of<GameResult::Kind> = "none, win, draw, placements";
template <>
inline constexpr std::string_view names_of<HeldMatch::Presence> =
    "asked, accepted, assigned, playing, disconnected";
template <>
inline constexpr std::string_view names_of<InvitationChanged::State> =
    "sent, accepted, declined, expired";
template <>
inline constexpr std::string_view names_of<LeaveReason> = "left, disconnected, kicked, disbanded";
template <>
inline constexpr std::string_view names_of<Offence> =
    "declined, no_answer, left_party, left_match, left_game, by_host";
template <>
inline constexpr std::string_view names_of<Party::Stage> = "idle, queued, in_match";
template <>
inline constexpr std::string_view names_of<Whereabouts::Place> =
    "idle, queued, ready_check, assigned, playing, cooldown";

/// It lives for ever. Any thread.
template <class Value>
[[nodiscard]] const Type& type_of();

[[nodiscard]] std::vector<std::string_view> split_names(std::string_view names);
[[nodiscard]] Type describe_fields(Type::Kind kind, const std::type_info& value,
                                   std::string_view names,
                                   std::initializer_list<const Type*> types);

template <class Value>
struct Description {
  static Type make() {
    using enum Type::Kind;
    if constexpr (wire::Record<Value>) {
      return of_record(static_cast<decltype(std::declval<Value&>().tied())*>(nullptr));
    } else if constexpr (std::is_same_v<Value, std::string>) {
      return {text};
    } else if constexpr (std::is_enum_v<Value> && sizeof(Value) == 1) {
      static_assert(!names_of<Value>.empty(), "a choice needs its names");
      return {.kind = choice, .bytes = 1, .choices = split_names(names_of<Value>)};
    } else {
      return {plain_kind(), sizeof(Value), std::is_signed_v<Value>};
    }
  }

  template <class... Members>
  static Type of_record(std::tuple<Members&...>* /*members*/) {
    return describe_fields(Type::Kind::record, typeid(Value), Value::field_names,
                           {&type_of<Members>()...});
  }

  static constexpr Type::Kind plain_kind() {
    using enum Type::Kind;
    if (std::is_same_v<Value, bool>) return flag;
    if (std::is_same_v<Value, double>) return number;
    if (std::is_same_v<Value, wire::Key>) return key;
    if (std::is_same_v<Value, PlayerId>) return player;
    return std::is_enum_v<Value> && sizeof(Value) == sizeof(std::uint64_t) ? id : whole;
  }
};

template <class Item>
struct Description<std::vector<Item>> {
  static Type make() {
    const bool is_map = std::is_same_v<Item, wire::Attribute>;
    return {.kind = is_map ? Type::Kind::attributes : Type::Kind::list, .item = &type_of<Item>()};
  }
};

template <class Item>
struct Description<std::optional<Item>> {
  static Type make() { return {.kind = Type::Kind::optional, .item = &type_of<Item>()}; }
};

template <class... Records>
struct Description<std::variant<std::monostate, Records...>> {
  using Value = std::variant<std::monostate, Records...>;
  static_assert(std::ranges::count(names_of<Value>, ',') + 1 == sizeof...(Records));

  static Type make() {
    return describe_fields(Type::Kind::one_of, typeid(void), names_of<Value>,
                           {&type_of<Records>()...});
  }
};

template <class Value>
const Type& type_of() {
  static const Type type = Description<Value>::make();
  return type;
}

}  // namespace muster::net::schema

#include "server/schema/type.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include <absl/strings/str_split.h>
#include <boost/core/demangle.hpp>

namespace muster::net::schema {
namespace {

/// Plain `u64` fields that hold ids, which JavaScript would round.
constexpr auto fields_with_ids =
    std::to_array<std::string_view>({"id", "after", "next", "removed", "numbers"});

/// Beside every player. A name alone is for all records.
constexpr auto required_fields = std::to_array<std::string_view>({"action",
                                                                  "cancels",
                                                                  "cooldown_ms",
                                                                  "is_enabled",
                                                                  "kind",
                                                                  "list",
                                                                  "microseconds",
                                                                  "players",
                                                                  "profile",
                                                                  "sequences",
                                                                  "status",
                                                                  "teams",
                                                                  "tickets",
                                                                  "toml",
                                                                  "AcknowledgeEvents.subscription",
                                                                  "Estimate.mode",
                                                                  "Estimate.rating",
                                                                  "Figure.name",
                                                                  "Figure.value",
                                                                  "Ping.datacenter",
                                                                  "RatedPlayer.rating",
                                                                  "RecordGame.mode",
                                                                  "RecordGame.result",
                                                                  "Standing.mode",
                                                                  "Standing.rating"});

// Only some of a party's actions have an `other`.
bool is_required(const std::string& record, const Field& field) {
  if (field.type->kind == Type::Kind::player || field.type->name == "Player")
    return field.name != "other";
  return std::ranges::count(required_fields, field.name) > 0 ||
         std::ranges::count(required_fields, record + '.' + std::string{field.name}) > 0;
}

const Type* type_of_field(std::string_view name, const Type* type) {
  if (std::ranges::count(fields_with_ids, name) == 0) return type;
  if (type == &type_of<std::uint64_t>()) return &type_of<TicketId>();
  return type == &type_of<std::vector<std::uint64_t>>() ? &type_of<std::vector<TicketId>>() : type;
}

/// A record's own id, its match and its request are always there, but for these.
bool may_be_none(const std::type_info& record, std::string_view id) {
  return (id != "id" && id != "match" && id != "request") || record == typeid(wire::Outcome) ||
         record == typeid(wire::Location) || record == typeid(wire::LastTicket);
}

/// "muster::ListDelta<muster::wire::Seat>" becomes "ListDeltaSeat".
std::string name_of_record(const std::type_info& record) {
  std::string name;
  const std::string whole = boost::core::demangle(record.name());
  const std::vector<std::string> parts =
      absl::StrSplit(whole, absl::ByAnyChar("<>"), absl::SkipWhitespace());
  for (const std::string& part : parts) name += part.substr(part.rfind(':') + 1);
  return name;
}

}  // namespace

bool Field::is_inlined() const {
  return type == &type_of<wire::Wish>();
}

const Field* Type::find(std::string_view field) const {
  for (const Field& each : fields) {
    if (!each.is_inlined() && each.name == field) return &each;
    if (const Field* const inner = each.is_inlined() ? each.type->find(field) : nullptr)
      return inner;
  }
  return nullptr;
}

std::vector<std::string_view> split_names(std::string_view names) {
  std::vector<std::string_view> parts;
  for (const absl::string_view part :
       absl::StrSplit(absl::string_view{names.data(), names.size()}, ", ", absl::SkipEmpty()))
    parts.emplace_back(part.data(), part.size());
  return parts;
}

Type describe_fields(Type::Kind kind, const std::type_info& value, std::string_view names,
                     std::initializer_list<const Type*> types) {
  Type described{.kind = kind, .name = name_of_record(value)};
  const auto* type = types.begin();
  for (const std::string_view name : split_names(names)) {
    Field& field = described.fields.emplace_back(Field{name, type_of_field(name, *type++)});
    field.is_required = is_required(described.name, field);
    field.may_be_none = field.type->kind == Type::Kind::id && may_be_none(value, name);
  }
  assert(type == types.end());
  return described;
}

}  // namespace muster::net::schema

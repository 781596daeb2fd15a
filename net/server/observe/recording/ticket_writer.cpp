#include "server/observe/recording/ticket_writer.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <stdexcept>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <utf8cpp/utf8/checked.h>

#include "base/numbers.hpp"
#include "muster/attributes.hpp"

namespace muster::net {
namespace {

// A field has no line break, so that a file which was cut off can be mended at its last one.
void append_field(std::string_view text, std::string& row) {
  row += ',';
  const auto is_plain = [](signed char byte) { return byte > ' ' && byte != '"' && byte != ','; };
  if (std::ranges::all_of(text, is_plain)) {
    row += text;
    return;
  }
  std::string valid;
  utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  row += '"';
  for (const char byte : valid)
    row.append(byte == '"' ? 2 : 1, byte == '\0' || byte == '\n' || byte == '\r' ? ' ' : byte);
  row += '"';
}

void append_value(std::string_view value, std::string& row) {
  append_field(guarded_against_formulas(value), row);
}

void append_ids(std::span<const PlayerId> players, std::string& row) {
  row += ',';
  for (std::string_view before; const PlayerId player : players)
    row.append(std::exchange(before, "|")).append(fmt::format_int{number_of(player)}.c_str());
}

std::string roles_of(const Player& player, const Matchmaker& names) {
  std::string roles;
  for (const RoleId role : player.roles)
    roles.append(roles.empty() ? "" : "|").append(names.name_of(role));
  return roles;
}

/// The player's own, or else the ticket's.
std::string_view value_of(const TicketRequest& ticket, std::string_view name,
                          std::optional<std::size_t> player) {
  std::string_view value;
  for (const Attribute& attribute : ticket.attributes) {
    if (attribute.name != name) continue;
    if (attribute.player == player) return attribute.value;
    if (!attribute.player) value = attribute.value;
  }
  return value;
}

/// Whose value the mode reads for a player. A party's rows must agree where it reads one for all.
std::size_t owner_of(const std::string& name, std::size_t player, const ModeRules& mode) {
  if (std::ranges::count(mode.same, name) > 0) return 0;
  const auto asks_for_equal = [&name](const DimensionRule& rule) {
    return rule.kind == DimensionRule::Kind::equal && rule.attribute == name && !rule.reading.party;
  };
  return std::ranges::any_of(mode.dimensions, asks_for_equal) ? 0 : player;
}

}  // namespace

std::string guarded_against_formulas(std::string_view value) {
  const bool is_formula = value.find_first_of("=+-@") == 0 && !parse_number<double>(value);
  return std::string(is_formula ? 1 : 0, '\'').append(value);
}

TicketWriter::TicketWriter(TicketColumns columns) : columns_{std::move(columns)} {
  std::set<std::string> taken = absl::StrSplit(std::string{fixed_columns}, ',');
  taken.insert({"leave", "roles", "streak"});
  for (const std::string& name : columns_.attributes) {
    if (!taken.insert(absl::StrReplaceAll(absl::AsciiStrToLower(name), {{" ", "_"}})).second)
      throw std::invalid_argument{
          fmt::format("the attribute {:?} has the name of another column of a ticket file", name)};
  }
}

std::string TicketWriter::header() const {
  std::string row{fixed_columns};
  if (columns_.has_streaks) row += ",streak";
  if (columns_.has_roles) row += ",roles";
  for (const std::string& name : columns_.datacenters) append_field("ping." + name, row);
  for (const std::string& name : columns_.attributes) append_field(name, row);
  if (columns_.has_changes) row += ",changed";
  return row + '\n';
}

void TicketWriter::append(const TicketRequest& ticket, const Facts& facts, const Matchmaker& names,
                          std::string& rows) const {
  const ModeRules& mode = names.rules(ticket.mode);
  const std::string party = ticket.players.size() > 1 ? fmt::to_string(facts.party) : "";
  const std::string_view several = value_of(ticket, attributes::modes, 0);
  const std::string_view modes = several.empty() ? mode.name : several;
  const std::string flags =
      fmt::format("{},{},{}", ticket.ranked ? "" : "false", ticket.ignore_window ? "true" : "",
                  ticket.no_fill ? "true" : "");
  for (std::size_t place = 0; const Player& player : ticket.players) {
    fmt::format_to(std::back_inserter(rows), "{},{},{},{},{},{}", number_of(player.id),
                   player.rating, facts.time, facts.cancel, party, flags);
    append_ids(place == 0 ? ticket.recent : ticket.recent.first(0), rows);
    append_ids(place == 0 ? ticket.blocked : ticket.blocked.first(0), rows);
    columns_.mode_is_attribute ? append_value(value_of(ticket, "mode", place), rows)
                               : append_field(modes, rows);
    if (columns_.has_streaks)
      append_field(player.streak == 0 ? "" : fmt::to_string(player.streak), rows);
    if (columns_.has_roles) append_field(roles_of(player, names), rows);
    append_pings(player, names, rows);
    for (const std::string& name : columns_.attributes)
      append_value(value_of(ticket, name, owner_of(name, place, mode)), rows);
    if (columns_.has_changes) append_field(facts.changed, rows);
    rows += '\n';
    ++place;
  }
}

void TicketWriter::append_pings(const Player& player, const Matchmaker& names,
                                std::string& row) const {
  for (const std::string& datacenter : columns_.datacenters) {
    const auto ping = std::ranges::find(player.pings, datacenter, [&names](const Ping& each) {
      return names.name_of(each.datacenter);
    });
    row += ',';
    if (ping == player.pings.end()) continue;
    constexpr double most_ms = 1e6;
    row += fmt::to_string(
        std::min(std::chrono::duration<double, std::milli>{ping->time}.count(), most_ms));
  }
}

}  // namespace muster::net

#include "server/service/from_wire.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "muster/attributes.hpp"
#include "server/config/names.hpp"

namespace muster::net {
namespace {

constexpr Refusal repeated_attribute{Code::invalid_attribute, "an attribute is given twice"};

bool copy_attributes(const std::vector<wire::Attribute>& attributes, Attributes& into) {
  for (const auto& [name, value] : attributes) into.emplace(name, value);
  return into.size() == attributes.size();
}

std::string listed_as_in_rules(const Matchmaker& names, const std::string& modes) {
  std::vector<std::string> list = absl::StrSplit(modes, '|');
  for (std::string& name : list) name = spelt_as_in(names.rules().modes, name, &ModeRules::name);
  return absl::StrJoin(list, "|");
}

}  // namespace

std::optional<ModeId> find_mode(const Matchmaker& names, std::string_view name) {
  const std::optional<ModeId> mode = names.find_mode(name);
  return mode ? mode : names.find_mode(spelt_as_in(names.rules().modes, name, &ModeRules::name));
}

std::optional<RoleId> find_role(const Matchmaker& names, std::string_view name) {
  std::optional<RoleId> role = names.find_role(name);
  for (const ModeRules& mode : names.rules().modes) {
    if (role) break;
    role = names.find_role(spelt_as_in(mode.roles, name, &Role::name));
  }
  return role;
}

std::optional<DatacenterId> find_datacenter(const Matchmaker& names, std::string_view name) {
  const std::optional<DatacenterId> datacenter = names.find_datacenter(name);
  return datacenter ? datacenter
                    : names.find_datacenter(spelt_as_in(names.rules().datacenters, name));
}

// A version, a trace, a parent and flags. Later versions may add parts.
bool is_traceparent(std::string_view text) {
  constexpr std::string_view layout = "xx-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-xxxxxxxxxxxxxxxx-xx";
  const auto fits = [](char wanted, char given) {
    return wanted == '-'
               ? given == '-'
               : std::string_view{"0123456789abcdef"}.find(given) != std::string_view::npos;
  };
  const auto is_zero = [&](std::size_t start, std::size_t size) {
    return text.substr(start, size).find_first_not_of('0') == std::string_view::npos;
  };
  if (!std::ranges::equal(layout, text.substr(0, layout.size()), fits)) return false;
  const bool ends_well =
      text.size() == layout.size() || (!text.starts_with("00") && text[layout.size()] == '-');
  return ends_well && text.size() <= limits::attribute_value_bytes && !text.starts_with("ff") &&
         !is_zero(3, 32) && !is_zero(36, 16);
}

Result<Wish> from_wire(const wire::Wish& wish, const Matchmaker& names) {
  std::optional<ModeId> mode = find_mode(names, wish.mode);
  const bool has_several = !mode && wish.mode.find('|') != std::string::npos;
  if (has_several) mode = find_mode(names, wish.mode.substr(0, wish.mode.find('|')));
  if (!mode)
    return Refusal{Code::unknown_mode,
                   wish.mode.empty() ? "the mode is missing" : "the rules have no such mode"};
  Wish understood{.mode = *mode,
                  .ranked = !wish.is_casual,
                  .ignore_window = wish.ignore_window,
                  .no_fill = wish.no_fill,
                  .payload = wish.payload};
  if (!copy_attributes(wish.attributes, understood.attributes) ||
      (has_several &&
       !understood.attributes.emplace(attributes::modes, listed_as_in_rules(names, wish.mode))
            .second))
    return repeated_attribute;
  if (wish.traceparent.empty()) return understood;
  if (!is_traceparent(wish.traceparent))
    return Refusal{Code::invalid_request, "traceparent is not a W3C trace context"};
  understood.attributes[std::string{attributes::traceparent}] = wish.traceparent;
  return understood;
}

Verdict read_player(const wire::Player& player, const Matchmaker& names, std::optional<ModeId> mode,
                    Entrant& entrant) {
  entrant.id = player.id;
  entrant.rating = player.rating;
  entrant.streak = player.streak;
  entrant.recent = player.recent;
  entrant.blocked = player.blocked;
  entrant.payload = player.payload;
  entrant.roles.clear();
  entrant.pings.clear();
  entrant.attributes.clear();
  for (const std::string& name : player.roles) {
    if (const std::optional<RoleId> role = find_role(names, name)) entrant.roles.push_back(*role);
  }
  if (entrant.roles.empty() && !player.roles.empty() && mode && !names.rules(*mode).roles.empty())
    return Refusal{Code::invalid_roles, "the mode has none of a player's roles"};
  for (const wire::Ping& ping : player.pings) {
    const Latency time{
        std::min<std::uint32_t>(ping.microseconds, std::numeric_limits<Latency::rep>::max())};
    if (const auto datacenter = find_datacenter(names, ping.datacenter))
      entrant.pings.push_back({*datacenter, time});
  }
  if (!copy_attributes(player.attributes, entrant.attributes)) return repeated_attribute;
  return std::nullopt;
}

Result<Entrant> from_wire(const wire::Player& player, const Matchmaker& names,
                          std::optional<ModeId> mode) {
  Entrant entrant;
  if (const Verdict refusal = read_player(player, names, mode, entrant)) return *refusal;
  return entrant;
}

GameResult from_wire(const wire::Result& result) {
  GameResult understood{result.kind, result.winner, {result.places.begin(), result.places.end()}};
  for (const wire::Figure& figure : result.figures)
    understood.figures.push_back({figure.player, figure.name, figure.value});
  return understood;
}

Result<Profile> from_wire(const wire::Profile& profile) {
  if (profile.standings.size() > limits::modes ||
      profile.recent_opponents.size() > limits::party_size)
    return Refusal{Code::invalid_request,
                   "a profile has at most 1024 standings and 128 recent opponents"};
  Profile understood{.recent_opponents = profile.recent_opponents};
  for (const wire::Standing& standing : profile.standings) {
    if (!(std::abs(standing.rating) <= limits::rating))
      return Refusal{Code::invalid_rating, "a rating must be from -1000000 to 1000000"};
    const bool is_in_range = standing.deviation >= 0 && standing.deviation <= limits::rating &&
                             standing.volatility >= 0 && standing.volatility <= limits::volatility;
    if (!is_in_range)
      return Refusal{Code::invalid_rating,
                     "a deviation must be from 0 to 1000000, and a volatility from 0 to 1"};
    if (standing.mode.size() > limits::name_bytes + 1 + limits::name_bytes)
      return Refusal{Code::invalid_request,
                     "a mode's name and a role's have at most 64 bytes each"};
    understood.modes[standing.mode] = {.rating = standing.rating,
                                       .games = standing.games,
                                       .streak = std::clamp(standing.streak, -32'767, 32'767),
                                       .deviation = standing.deviation,
                                       .volatility = standing.volatility};
  }
  return understood;
}

}  // namespace muster::net

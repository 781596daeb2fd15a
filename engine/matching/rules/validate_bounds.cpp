#include <map>

#include "matching/rules/mode_check.hpp"

namespace muster::matching {
namespace {

/// With each member counted as often as it is named, so that judging one stays cheap.
constexpr std::size_t most_bounds_in_a_group = 256;

void check_measure(const Measure& measure, bool counts_items, const ModeRules& mode,
                   const std::string& key, ModeCheck& check) {
  check.require(measure.statistic <= Statistic::common && is_valid_name(measure.attribute), key,
                R"(measure an attribute, as in mean = "level")");
  check.require(!measure.between_teams || (measure.statistic != Statistic::each &&
                                           measure.between_teams >= Statistic::mean &&
                                           measure.between_teams <= Statistic::deviation),
                key, "have a number for each team, and a statistic of numbers between_teams");
  check.require(
      measure.role.empty() || std::ranges::count(mode.roles, measure.role, &Role::name) > 0, key,
      "name one of the mode's roles");
  for (const std::string& faction : measure.factions)
    check.require(std::ranges::count(mode.factions, faction, &Faction::name) > 0, key,
                  "name only the mode's factions");
  check.require(measure.items.size() <= limits::attribute_value_bytes, key,
                "have at most 255 items");
  for (const std::string& item : measure.items)
    check.require(!item.empty() && item.find('|') == std::string::npos, key,
                  "have items that are not empty and have no |");

  const std::optional<PartyValue> party = measure.reading.party;
  const bool is_combined = party >= PartyValue::mean && party <= PartyValue::most;
  const bool has_items = counts_items || !measure.items.empty();
  const bool is_of_lists = has_items || measure.statistic >= Statistic::count;
  check_reading(measure.reading, !is_of_lists || is_combined, key, check);
  check.require(!has_items || !(is_combined || measure.attribute == "rating"), key,
                "not look for items among numbers");
  check.require(measure.attribute != "player" || (is_of_lists && !is_combined), key,
                "count players, as their ids are no numbers to add up");
  check.require(measure.attribute != "ping" || (mode.base_ping && !is_of_lists), key,
                "read ping as a number, in a mode with base_ping");
}

void check_comparison(const Bound& bound, const ModeRules& mode, const std::string& key,
                      ModeCheck& check) {
  const bool is_among = bound.kind == Bound::Kind::among;
  check_measure(bound.measure, is_among, mode, key, check);
  check.require(bound.at_least || bound.at_most, key, "have at_least or at_most");
  const auto is_fixed = [](const std::optional<Limit>& limit) {
    return limit && limit->relaxation == Relaxation{};
  };
  check.require(!is_fixed(bound.at_least) || !is_fixed(bound.at_most) ||
                    !(bound.at_least->start > bound.at_most->start),
                key, "not have at_least over at_most");
  check.require(bound.members.empty(), key, "be a measure or a group, not both");
  if (bound.at_least) check_limit(*bound.at_least, RelaxingLimit::Side::lower, key, check);
  if (bound.at_most) check_limit(*bound.at_most, RelaxingLimit::Side::upper, key, check);

  const auto* const reference = std::get_if<Measure>(&bound.reference);
  check.require(!is_among || (reference != nullptr && !reference->between_teams &&
                              (reference->statistic == Statistic::distinct ||
                               reference->statistic == Statistic::common)),
                key, "count among the distinct or the common items of an attribute");
  if (reference == nullptr)
    return check.require(std::isfinite(std::get<double>(bound.reference)), key,
                         "be compared with a finite number");
  check_measure(*reference, is_among, mode, key, check);
  check.require(
      reference->statistic != Statistic::each && (!reference->per_team || reference->between_teams),
      key, "be compared with one number for the whole match");
}

/// What a group needs to know of its members.
struct Member {
  std::size_t size = 1;
  bool relaxes = false;
};

Member check_group(const Bound& bound, const std::map<std::string, Member>& earlier,
                   const std::string& key, ModeCheck& check) {
  check.require(bound.kind <= Bound::Kind::none_of && !bound.members.empty(), key,
                "name at least one other bound");
  check.require(!bound.at_least && !bound.at_most && bound.measure == Measure{}, key,
                "be a measure or a group, not both");
  Member group;
  for (const std::string& name : bound.members) {
    const auto member = earlier.find(name);
    check.require(member != earlier.end(), key, "name only bounds that stand above it");
    if (check.failed()) return {};
    group = {group.size + member->second.size, group.relaxes || member->second.relaxes};
  }
  check.require(group.size <= most_bounds_in_a_group, key, "hold at most 256 bounds in all");
  check.require(bound.kind < Bound::Kind::one_of || !group.relaxes, key,
                "not hold a bound that relaxes, which would make it stricter with the wait");
  return group;
}

}  // namespace

void check_bounds(const ModeRules& mode, ModeCheck& check) {
  check.require_names(mode.bounds, limits::bounds, "bounds", &Bound::name);
  check.require_names(mode.preferences, limits::preferences, "preferences", &Preference::name);
  if (check.failed()) return;
  const auto relaxes = [](const std::optional<Limit>& limit) {
    return limit && RelaxingLimit{*limit, {}, {}}.relaxes();
  };
  std::map<std::string, Member> earlier;
  for (const Bound& bound : mode.bounds) {
    const std::string key = "bounds." + bound.name;
    Member member{.relaxes = relaxes(bound.at_least) || relaxes(bound.at_most)};
    if (bound.kind >= Bound::Kind::all_of) {
      member = check_group(bound, earlier, key, check);
    } else {
      check_comparison(bound, mode, key, check);
    }
    earlier[bound.name] = member;
  }
  for (const Preference& preference : mode.preferences) {
    const std::string key = "preferences." + preference.name;
    check_measure(preference.measure, false, mode, key, check);
    check.require(std::isfinite(preference.weight), key, "have a finite weight");
  }
}

}  // namespace muster::matching

#include <set>

#include "matching/rules/mode_check.hpp"
#include "matching/ticket/item_list.hpp"

namespace muster::matching {
namespace {

using Side = RelaxingLimit::Side;

void check_window_scales(const ModeRules& mode, ModeCheck& check) {
  const std::string key = "window_by_rating";
  check.require(mode.window_by_rating.size() <= limits::steps, key, "have at most 32 entries");
  for (double before = -2 * limits::rating; const auto [rating, factor] : mode.window_by_rating) {
    check.require(std::abs(rating) <= limits::rating && rating > std::exchange(before, rating), key,
                  "have ratings from -1000000 to 1000000, in rising order");
    check.require(factor >= 1 && factor <= 1000, key, "have factors from 1 to 1000");
  }
  const std::optional<WaitRule> by = mode.window_relaxation.by;
  const bool is_mutual = mode.window_rule == WindowRule::mutual;
  check.require(is_mutual || by.value_or(WaitRule::longest) == WaitRule::longest, "base_window",
                R"(relax by the longest wait if window_rule is "oldest")");
  const bool is_own = is_mutual && by.value_or(WaitRule::own) == WaitRule::own;
  const std::string own_windows = "be used with windows that relax by each ticket's own wait";
  check.require(mode.window_by_rating.empty() || is_own, key, own_windows);
  check.require(mode.window_per_deviation >= 0 && mode.window_per_deviation <= 1000,
                "window_per_deviation", "be from 0 to 1000");
  check.require(mode.window_per_deviation == 0 || is_own, "window_per_deviation", own_windows);
}

void check_ping_over_best(const ModeRules& mode, ModeCheck& check) {
  const std::string key = "base_ping_over_best";
  check.require_points(mode.ping_over_best_growth_per_second, "ping_over_best_growth_per_second");
  if (!mode.base_ping_over_best) return;
  const Limit& limit = *mode.base_ping_over_best;
  check.require(mode.base_ping.has_value(), key, "be used with base_ping");
  check.require_points(limit.start, key);
  check_limit(limit, Side::upper, key, check);
  check.require(limit.relaxation.by.value_or(WaitRule::own) == WaitRule::own, key,
                "relax by each ticket's own wait");
}

void check_team_sizes(const ModeRules& mode, const Layout& layout, ModeCheck& check) {
  std::set<bool> by_longest;
  const auto check_size = [&](const std::optional<Limit>& limit, Side side, std::size_t most,
                              const std::string& key) {
    if (!limit) return;
    check_limit(*limit, side, key, check);
    check.require(limit->start >= 0 && limit->start <= static_cast<double>(most) &&
                      limit->start == std::trunc(limit->start),
                  key, "be a whole number from 0 to " + std::to_string(most));
    if (!RelaxingLimit{*limit, side, {}}.relaxes()) return;
    by_longest.insert(limit->relaxation.by.value_or(WaitRule::longest) == WaitRule::longest);
    check.require(by_longest.size() == 1, key, "relax by the same wait as the mode's other sizes");
  };
  if (mode.min_players) {
    check_size(Limit{static_cast<double>(*mode.min_players), mode.min_players_relaxation},
               Side::lower, layout.seats(), "min_players");
  }
  check_size(mode.min_team_size, Side::lower, layout.largest_team(), "min_team_size");
  check_size(mode.max_team_size_difference, Side::upper, limits::seats, "max_team_size_difference");
  for (const Faction& faction : mode.factions) {
    check_size(faction.min_team_size, Side::lower,
               static_cast<std::size_t>(faction.team_size.value_or(mode.team_size)),
               "factions.min_team_size");
  }
  check.require(mode.player_multiple >= 1 &&
                    layout.seats() % static_cast<std::size_t>(mode.player_multiple) == 0,
                "player_multiple",
                "divide the " + std::to_string(layout.seats()) + " seats of a match");
}

void check_dimension(const DimensionRule& rule, ModeCheck& check) {
  using enum DimensionRule::Kind;
  const std::string key = "dimensions";
  check_limit({rule.within, rule.relaxation}, Side::upper, key, check);
  check.require(rule.kind == distance || rule.relaxation == Relaxation{}, key,
                "relax within only for a distance");
  check.require(!rule.relax_after || rule.relaxation.by.value_or(WaitRule::own) == WaitRule::own,
                key, "have relax_after_seconds only with each ticket's own wait");
  check.require(!rule.vote || rule.kind == shared_item, key, "vote only on a shared_item");
  if (rule.kind == solos_apart)
    return check.require(rule.reading == AttributeReading{}, key,
                         "read no attribute for solos_apart");
  const std::optional<PartyValue> party = rule.reading.party;
  if (rule.kind == demand) {
    check.require(rule.attribute != "rating", key,
                  "not name rating as a demand: min_rating and max_rating work in every mode");
    check.require(rule.attribute.size() + 7 <= limits::name_bytes, key,
                  "name a demand's attribute in at most 57 bytes");
  } else if (rule.kind != distance) {
    check.require(party.value_or(PartyValue::all_items) >= PartyValue::all_items, key,
                  R"(combine a party's lists by "union" or "intersection")");
  }
  const bool is_combined = party >= PartyValue::mean && party <= PartyValue::most;
  check_reading(rule.reading, rule.kind == distance || is_combined, key, check);
}

}  // namespace

void check_limit(const Limit& limit, Side side, const std::string& key, ModeCheck& check) {
  const auto& [per_second, steps, by] = limit.relaxation;
  check.require(std::isfinite(limit.start), key, "be a finite number");
  check.require(std::isfinite(per_second) && per_second >= 0, key,
                "have a finite per_second, 0 or more");
  check.require(by <= WaitRule::longest, key, "relax by a WaitRule");
  check.require(steps.size() <= limits::steps, key, "have at most 32 steps");
  for (LimitStep before{{}, limit.start}; const LimitStep& step : steps) {
    check.require(step.after > before.after && step.after <= limits::duration, key,
                  "have steps whose seconds are over 0, in rising order");
    check.require(
        std::isfinite(step.value) &&
            (side == Side::upper ? step.value >= before.value : step.value <= before.value),
        key, side == Side::upper ? "never fall from step to step" : "never rise from step to step");
    before = step;
  }
}

void check_reading(const AttributeReading& reading, bool is_number, const std::string& key,
                   ModeCheck& check) {
  const auto& [party, missing, default_value] = reading;
  check.require(party <= PartyValue::common_items && missing <= IfMissing::empty, key,
                "have a PartyValue and an IfMissing");
  check.require(!missing || !default_value, key, "not have both missing and a default");
  check.require(default_value.value_or("").size() <= limits::attribute_value_bytes, key,
                "have a default of at most 255 bytes");
  if (!is_number) return;
  check.require(party <= PartyValue::most, key,
                R"(combine a party's numbers by "own", "mean", "least" or "most")");
  check.require(missing != IfMissing::empty, key, "not take a missing number as empty");
  check.require(!default_value || number_in(*default_value), key, "have a number as its default");
}

void check_limits(const ModeRules& mode, const Layout& layout, ModeCheck& check) {
  check_limit({mode.base_window, mode.window_relaxation}, Side::upper, "base_window", check);
  check_window_scales(mode, check);
  check_limit({mode.base_ping.value_or(0), mode.ping_relaxation}, Side::upper, "base_ping", check);
  check.require(mode.party_ping >= PartyValue::mean && mode.party_ping <= PartyValue::most,
                "party_ping", R"(be "most", "mean" or "least")");
  check_ping_over_best(mode, check);
  if (mode.max_team_gap) {
    check.require_points(mode.max_team_gap->start, "max_team_gap");
    check_limit(*mode.max_team_gap, Side::upper, "max_team_gap", check);
  }
  check.require_points(mode.team_gap_growth_per_second, "team_gap_growth_per_second");
  check_team_sizes(mode, layout, check);
  for (const DimensionRule& rule : mode.dimensions) check_dimension(rule, check);
}

}  // namespace muster::matching

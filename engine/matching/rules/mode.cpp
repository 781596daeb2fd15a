#include "matching/rules/mode.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "muster/plugins.hpp"

namespace muster::matching {
namespace {

/// It lists the keys that leave tickets plain, so a new rule needs no entry here to be heeded.
bool are_plain(const ModeRules& rules) {
  ModeRules plain{.name = rules.name, .team_size = rules.team_size, .team_count = rules.team_count};
  const auto allow = [&](auto... keys) { ((plain.*keys = rules.*keys), ...); };
  using R = ModeRules;
  allow(&R::band_width, &R::base_window, &R::window_growth_per_second, &R::max_window,
        &R::window_rule, &R::allow_window_override, &R::max_wait, &R::priority_after,
        &R::party_rating, &R::casual_party_rating, &R::party_max_weight, &R::party_max_spread,
        &R::full_party_only_vs_full_party, &R::same, &R::recent_opponent_time,
        &R::ping_growth_per_second, &R::max_ping, &R::streak_shift, &R::max_streak_shift,
        &R::allow_no_fill, &R::min_players, &R::short_handed_after, &R::bot_fill_after,
        &R::bot_fill_require_human_each_side, &R::lobby, &R::ratings);
  return plain == rules;
}

}  // namespace

Mode::Mode(ModeRules rules, const Catalog& catalog)
    : rules_{std::move(rules)},
      group_rules_{rules_},
      avoid_lists_{rules_},
      same_{rules_},
      layout_{rules_},
      roles_{rules_.roles, catalog.roles},
      formations_{rules_, layout_},
      team_count_{layout_.teams().size()},
      seats_{layout_.seats()},
      has_plain_rules_{are_plain(rules_)},
      band_width_{static_cast<buckets::BandKey>(
          std::min(to_capped_points(rules_.band_width), window().after({}) + 1))},
      band_origin_{-((highest_rating + band_width() - 1) / band_width() * band_width())} {}

Mode Mode::without(std::string_view name) const {
  Mode mode = *this;
  mode.group_rules_.waive(name);
  if (name == Roles::name()) {
    mode.roles_ = {};
    mode.layout_.waive_choices();
  }
  for (const AvoidLists::List list : {AvoidLists::List::blocked, AvoidLists::List::recent}) {
    if (name == AvoidLists::name(list)) mode.avoid_lists_.waive(list);
  }
  std::erase_if(mode.rules_.plugins.dimensions,
                [name](const auto& plugin) { return plugin->name() == name; });
  return mode;
}

std::optional<Objection> Mode::objection_to(const TicketRecord& ticket) const {
  if (ticket.party_size > team_size()) {
    return Objection{Code::party_too_large, "a party of " + std::to_string(ticket.party_size) +
                                                " does not fit a team of " +
                                                std::to_string(team_size())};
  }
  if (ticket.no_fill && !rules_.allow_no_fill)
    return Objection{Code::no_fill_not_allowed, "no_fill needs allow_no_fill in the mode's rules"};

  if (rules_.party_max_spread > 0) {
    if (auto objection = objection_to_spread(rules_, ticket)) return objection;
  }
  if (auto objection = roles_.objection_to(ticket)) return objection;
  if (formations_.is_selective()) {
    if (auto objection = formations_.objection_to(kind_of(ticket), layout_)) return objection;
  }
  std::optional<Objection> first;
  group_rules_.all_of([&](const auto& rule) {
    if constexpr (requires { rule.objection_to(ticket); }) {
      if (auto objection = rule.objection_to(ticket)) first = std::move(objection);
    }
    return !first;
  });
  return first;
}

void Mode::compile(const TicketRecord& ticket, CompiledValues& values) const {
  values.assign(rules_.dimensions.size(), 0);
  group_rules_.for_each([&](const auto& rule) {
    if constexpr (requires { rule.compile(ticket, values); }) rule.compile(ticket, values);
  });
}

Kind Mode::kind_of(const TicketRecord& ticket) const {
  return {.seats = static_cast<std::uint8_t>(ticket.no_fill ? team_size() : ticket.party_size),
          .players = ticket.party_size,
          .roles = roles_.accepted_by_any(ticket),
          .factions = layout_.accepted_by_all(ticket)};
}

void Mode::read(TicketTerms& ticket, std::pmr::memory_resource& memory) const {
  group_rules_.for_each([&](const auto& rule) {
    if constexpr (requires { rule.read(ticket); }) rule.read(ticket);
  });
  avoid_lists_.read(ticket);
  roles_.read(ticket, memory);
  if (!group_rules_.has_dimensions) return;
  const std::uint64_t* const values = ticket.record->compiled_values();
  std::size_t count = rules_.dimensions.size();
  for (const SharedValue& rule : group_rules_.shared_values) count += rule.count_in(values);
  std::uint64_t* const copy =
      std::pmr::polymorphic_allocator<std::uint64_t>{&memory}.allocate(count);
  std::copy_n(values, count, copy);
  ticket.values = copy;
}

}  // namespace muster::matching

#include "matching/rules/mode.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "matching/rules/bound_check.hpp"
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
        &R::bot_fill_require_human_each_side, &R::lobby, &R::ratings, &R::min_players_relaxation,
        &R::window_by_rating, &R::min_team_size, &R::max_team_size_difference, &R::player_multiple,
        &R::pack_teams, &R::strategy, &R::target_wait);
  if (rules.window_relaxation.by != WaitRule::shortest) allow(&R::window_relaxation);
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
      bounds_{rules_, layout_, group_rules_},
      headcounts_{bounds_, layout_},
      team_count_{layout_.teams().size()},
      seats_{layout_.seats()},
      has_plain_rules_{are_plain(rules_)},
      compiles_all_{bounds_.sections() > 0 || window().reads_deviation()},
      accepts_any_party_{has_plain_rules_ && !compiles_all_ && rules_.party_max_spread == 0 &&
                         !formations_.is_selective()},
      can_bar_{has_bounds() && rules_.plugins.team_rules.empty()},
      band_width_{static_cast<buckets::BandKey>(
          std::min(to_capped_points(rules_.band_width), window().after({}) + 1))},
      band_origin_{-((highest_rating + band_width() - 1) / band_width() * band_width())} {}

Mode Mode::without(std::string_view name) const {
  Mode mode = *this;
  mode.has_waived_ = true;
  mode.group_rules_.waive(name);
  mode.bounds_.waive(name);
  mode.can_bar_ = can_bar_ && mode.bounds_.required() == bounds_.required();
  mode.headcounts_.list_caps(mode.bounds_, layout_);
  if (name == TeamSizes::name()) mode.formations_.waive_team_sizes();
  if (name == Roles::name()) {
    mode.roles_ = {};
    mode.layout_.waive_choices();
    mode.can_bar_ = false;
  }
  for (const AvoidLists::List list : AvoidLists::all_lists) {
    if (name == AvoidLists::name(list)) mode.avoid_lists_.waive(list);
  }
  const auto has_name = [name](const auto& plugin) { return plugin->name() == name; };
  std::erase_if(mode.rules_.plugins.dimensions, has_name);
  std::erase_if(mode.rules_.plugins.team_rules, has_name);
  return mode;
}

// Whoever may play with bots has waited as long as the designer wants anybody to.
Duration Mode::patience() const {
  constexpr int most_targets = 20;
  assert(is_patient());
  Duration patience = std::min(most_targets * std::min<Duration>(rules_.target_wait.value(),
                                                                 limits::duration / most_targets),
                               rules_.max_wait);
  for (const Formation& formation : formations_.partial())
    patience = std::min(patience, formation.after);
  return patience;
}

bool Mode::tells_factions_apart() const {
  return bounds_.names_factions() || !rules_.plugins.team_rules.empty() ||
         !std::ranges::all_of(rules_.factions, [this](const Faction& faction) {
           return faction.min_team_size == rules_.factions.front().min_team_size;
         });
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
    if (auto objection = formations_.objection_to(kind_as_asked(ticket), layout_)) return objection;
  }
  if (auto objection = window().objection_to(ticket)) return objection;
  return compiles(ticket) ? objection_to_values(ticket) : std::nullopt;
}

std::optional<Objection> Mode::objection_to_values(const TicketRecord& ticket) const {
  std::optional<Objection> first = bounds_.objection_to(ticket);
  if (!first) first = avoid_lists_.demands().objection_to(ticket);
  group_rules_.for_each([&]<class Rule>(const Rule& rule) {
    if constexpr (std::derived_from<Rule, BuiltInDimension>) {
      if (!first) first = rule.objection_to(ticket);
    }
  });
  // A player has at most so many words in a section, so most tickets need no closer look.
  constexpr std::size_t of_a_player = limits::attribute_value_bytes + 8;
  if (first || bounds_.sections() * ticket.party_size * of_a_player < CompiledHead::most_words)
    return first;
  CompiledValues values;
  compile(ticket, values);
  if (values.size() <= CompiledHead::most_words) return std::nullopt;
  return Objection{Code::ticket_too_large, "the ticket has too many values for the mode's rules"};
}

void Mode::compile(const TicketRecord& ticket, CompiledValues& values) const {
  CompiledHead head{.own_rating = ticket.rating, .extra_window = window().extra_of(ticket)};
  values.assign(CompiledHead::words + bounds_.sections(), 0);
  group_rules_.for_each([&](const auto& rule) {
    if constexpr (requires { rule.compile(ticket, values); }) rule.compile(ticket, values);
  });
  avoid_lists_.demands().compile(ticket, head, values);
  bounds_.compile(ticket, values);
  head.size = static_cast<std::uint16_t>(values.size());
  if (can_bar_) head.barred_factions = factions_barred_to(ticket, values);
  head.write_to(values);
}

// Those in which the ticket by itself breaks a bound for good. As part of its kind, that lets
// counting see who is scarce.
FactionSet Mode::factions_barred_to(const TicketRecord& ticket,
                                    const CompiledValues& values) const {
  std::pmr::monotonic_buffer_resource memory;
  TicketTerms terms{.rating = ticket.rating,
                    .kind = kind_as_asked(ticket),
                    .wait = limits::duration,
                    .values = values.data(),
                    .record = &ticket};
  roles_.read(terms, memory);
  if (ping()) ping()->read(terms);
  BoundCheck check;
  check.start(*this, all_datacenters, limits::duration);

  FactionSet barred = 0;
  for (std::size_t team = 0; team < team_count_; ++team) {
    const Layout::Team& plan = layout_.teams()[team];
    if (team > 0 && layout_.teams()[team - 1].bit == plan.bit) continue;
    const Seat alone{&terms, team};
    if (plan.size < terms.kind.seats || check.shortfall_so_far({&alone, 1}) > 0) barred |= plan.bit;
  }
  return barred;
}

Kind Mode::kind_as_asked(const TicketRecord& ticket) const {
  return {.seats = static_cast<std::uint8_t>(ticket.no_fill ? team_size() : ticket.party_size),
          .players = ticket.party_size,
          .roles = roles_.accepted_by_any(ticket),
          .factions = layout_.accepted_by_all(ticket)};
}

Kind Mode::without_waived(Kind kind) const {
  if (roles_.empty()) kind.roles = roles_.any();
  if (!layout_.heeds_choices()) kind.factions = layout_.any();
  kind.is_barred = kind.is_barred && can_bar_;
  return kind;
}

Kind Mode::kind_of(const TicketRecord& ticket) const {
  Kind kind = kind_as_asked(ticket);
  if (bounds_.measures().empty() || !compiles(ticket)) return kind;
  kind.headcounts = headcounts_.count(ticket) & 0x7FFFU;
  const auto left = static_cast<FactionSet>(
      kind.factions & ~CompiledHead::of(ticket.compiled_values()).barred_factions);
  if (left != 0 && layout_.heeds_choices()) kind.factions = left;
  kind.is_barred = left == 0 && can_bar_;
  return kind;
}

void Mode::read(TicketTerms& ticket, std::pmr::memory_resource& memory) const {
  if (compiles(*ticket.record) || ticket.is_playing) {
    const std::uint64_t* const values = ticket.record->compiled_values();
    const std::size_t count = CompiledHead::of(values).size;
    std::uint64_t* const copy =
        std::pmr::polymorphic_allocator<std::uint64_t>{&memory}.allocate(count);
    std::copy_n(values, count, copy);
    ticket.values = copy;
  }
  ticket.is_variant = ticket.record->variant != 0;
  group_rules_.for_each([&](const auto& rule) {
    if constexpr (requires { rule.read(ticket); }) rule.read(ticket);
  });
  avoid_lists_.read(ticket);
  roles_.read(ticket, memory);
}

}  // namespace muster::matching

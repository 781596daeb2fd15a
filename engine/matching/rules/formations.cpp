#include "matching/rules/formations.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "muster/limits.hpp"

namespace muster::matching {
namespace {

struct Shape {
  std::vector<Lineup> teams;
  Duration after{};
  std::size_t tier = 0;
};

std::vector<Shape> shapes_of(const ModeRules& rules, const Layout& layout) {
  std::vector<Shape> shapes;
  for (const ShapeRule& rule : rules.shapes) {
    Shape& shape = shapes.emplace_back(Shape{{}, rule.after, shapes.size()});
    for (const std::vector<int>& team : rule.teams)
      std::ranges::sort(shape.teams.emplace_back(team.begin(), team.end()), std::greater{});
  }
  if (shapes.empty() && layout.has_equal_teams() && layout.seats() <= most_seats_with_a_table) {
    for (std::vector<Lineup>& teams : shape_table(layout.largest_team(), layout.teams().size())) {
      const auto [fewest, most] = std::ranges::minmax(teams, {}, &Lineup::size);
      const std::size_t tier = teams.front() == teams.back() ? 0 : 1 + most.size() - fewest.size();
      shapes.push_back({std::move(teams), {}, tier});
    }
  }
  return shapes;
}

Formation open_formation(const Layout& layout) {
  PartyCounts most(std::min(layout.largest_team(), limits::party_size) + 1);
  for (std::size_t size = 1; size < most.size(); ++size) {
    for (const Layout::Team& team : layout.teams()) most[size] += team.size / size;
  }
  return {.most = std::move(most),
          .least_seats = layout.seats(),
          .most_seats = layout.seats(),
          .within_band = true};
}

Formation with_shape(Formation formation, const Shape& shape, bool within_band) {
  std::ranges::fill(formation.most, 0);
  for (const Lineup& team : shape.teams)
    formation.lineup.insert(formation.lineup.end(), team.begin(), team.end());
  for (const std::size_t size : formation.lineup) ++formation.most[size];
  formation.largest_party = std::ranges::max(formation.lineup);
  formation.after = shape.after;
  formation.tier = shape.tier;
  formation.within_band = within_band;
  return formation;
}

Formation partial_formation(Formation::Fill fill, const ModeRules& rules, const Layout& layout) {
  Formation formation = open_formation(layout);
  formation.fill = fill;
  formation.within_band = false;
  // Humans in every seat would be a complete match, or a shape that the mode does not have.
  --formation.most_seats;
  formation.sizes.is_packed = rules.pack_teams;
  formation.least_factions =
      layout.has_named_factions() ? layout.factions() : std::min<std::size_t>(2, layout.factions());
  return formation;
}

Formation bot_formation(const ModeRules& rules, const Layout& layout) {
  Formation formation = partial_formation(Formation::Fill::bots, rules, layout);
  formation.after = rules.bot_fill_after.value();
  if (!rules.pack_teams) formation.least_factions = layout.factions();
  if (!rules.bot_fill_require_human_each_side) formation.least_factions = 1;
  formation.least_seats = formation.least_factions;
  return formation;
}

Formation short_handed_formation(const SizeStage& stage, const ModeRules& rules,
                                 const Layout& layout) {
  Formation formation = partial_formation(Formation::Fill::short_handed, rules, layout);
  TeamSizes& sizes = formation.sizes = stage.sizes;
  formation.after = std::max(rules.short_handed_after, stage.from);
  formation.least_seats = std::max<std::size_t>(stage.least_players, 1);
  if (!sizes.is_packed) {
    formation.least_seats =
        std::max(formation.least_seats, std::reduce(sizes.least.begin(), sizes.least.end()));
    if (!sizes.least.empty()) formation.least_factions = 1;  // The sizes say who needs a human.
    if (sizes.most_difference == 0)
      sizes.multiple = std::lcm(sizes.multiple, layout.teams().size());
  }
  formation.least_seats +=
      (sizes.multiple - formation.least_seats % sizes.multiple) % sizes.multiple;
  formation.most_seats -= formation.most_seats % sizes.multiple;
  return formation;
}

}  // namespace

std::string Formation::relaxation() const {
  if (is_complete()) return "when its shape opens";
  return fill == Fill::bots ? "when bots may fill in" : "when it may start short-handed";
}

Formations::Formations(const ModeRules& rules, const Layout& layout)
    : size_stages_{rules, layout},
      open_{open_formation(layout)},
      allows_any_shape_{rules.shapes.empty()},
      is_selective_{!allows_any_shape_ || layout.has_named_factions()} {
  // Tickets can ask for a named faction, so there it matters which team gets which parties.
  const bool permutes = layout.has_named_factions() && layout.has_equal_teams();
  bool within_band = true;
  for (Shape& shape : shapes_of(rules, layout)) {
    // A band may not overtake a shape that is preferred, but that it cannot make.
    within_band = within_band &&
                  std::ranges::count(shape.teams, shape.teams.front()) == std::ssize(shape.teams);
    const auto precedes = [](const Lineup& one, const Lineup& other) {
      return std::ranges::lexicographical_compare(one, other);
    };
    if (permutes) std::ranges::sort(shape.teams, precedes);
    do {
      all_.push_back(with_shape(open_, shape, within_band));
    } while (permutes && std::ranges::next_permutation(shape.teams, precedes).found);
  }
  if (all_.empty()) all_.push_back(open_);
  complete_ = all_.size();

  for (std::size_t role = 0; role < rules.roles.size(); ++role) {
    Formation& part = for_role_.emplace_back(open_);
    part.only_role = static_cast<RoleSet>(1U << role);
    part.least_seats = 0;
  }

  if (rules.bot_fill_after) all_.push_back(bot_formation(rules, layout));
  if (size_stages_.allows_short_handed) add_short_handed(rules, layout);
}

void Formations::add_short_handed(const ModeRules& rules, const Layout& layout) {
  const std::size_t first = all_.size();
  for (const SizeStage& stage : size_stages_.all) {
    Formation formation = short_handed_formation(stage, rules, layout);
    if (!size_stages_.is_by_longest_wait) {
      formation.all_after = stage.from;
    } else if (all_.size() > first) {
      all_.back().superseded_after = formation.after;
      if (all_.back().after == formation.after) all_.pop_back();
    }
    all_.push_back(std::move(formation));
  }
}

void Formations::waive_team_sizes() {
  for (Formation& formation : all_) formation.sizes = {};
}

std::optional<Objection> Formations::objection_to(Kind kind, const Layout& layout) const {
  const auto fits = [kind](const Layout::Team& team) {
    return (kind.factions & team.bit) != 0 && kind.seats <= team.size;
  };
  for (const Formation& formation : all_) {
    bool has_place = formation.is_open() && std::ranges::any_of(layout.teams(), fits);
    for_each_party(formation.lineup, layout, [&](std::size_t team, std::size_t size) {
      has_place = has_place || (size == kind.seats && fits(layout.teams()[team]));
    });
    if (has_place) return std::nullopt;
  }
  return Objection{Code::party_does_not_fit,
                   "no shape, in a faction that the ticket accepts, takes a party of " +
                       std::to_string(kind.players)};
}

}  // namespace muster::matching

#include "matching/rules/formations.hpp"

#include <algorithm>

#include "muster/limits.hpp"

namespace muster::matching {
namespace {

std::vector<ShapeRule> usual_table(const Layout& layout) {
  if (!layout.has_equal_teams() || layout.seats() > most_seats_with_a_table) return {};
  std::vector<ShapeRule> table;
  for (const std::vector<Lineup>& teams :
       shape_table(layout.largest_team(), layout.teams().size())) {
    ShapeRule& shape = table.emplace_back();
    for (const Lineup& team : teams) shape.teams.emplace_back(team.begin(), team.end());
  }
  return table;
}

Formation formation_of(const ShapeRule& shape, const Layout& layout) {
  Formation formation = open_formation(layout);
  std::ranges::fill(formation.most, 0);
  for (const std::vector<int>& team : shape.teams) {
    PartyCounts& quota = formation.quotas.emplace_back(formation.most.size());
    for (const int party : team) {
      const auto size = static_cast<std::size_t>(party);
      ++quota[size];
      ++formation.most[size];
      formation.lead_size = std::max(formation.lead_size, size);
    }
  }
  formation.after = shape.after;
  formation.within_band = std::ranges::count(formation.quotas, formation.quotas.front()) ==
                          std::ssize(formation.quotas);
  return formation;
}

// Tickets can ask for a named faction, so it matters which team gets which parties.
void add_permutations(Formation formation, std::vector<Formation>& formations) {
  std::ranges::sort(formation.quotas);
  do {
    formations.push_back(formation);
  } while (std::ranges::next_permutation(formation.quotas).found);
}

Formation partial(Formation::Fill fill, const ModeRules& rules, const Layout& layout) {
  Formation formation = open_formation(layout);
  formation.fill = fill;
  formation.within_band = false;
  // Humans in every seat would be a shape that the mode's own table does not have.
  if (!rules.shapes.empty()) --formation.most_seats;
  if (fill == Formation::Fill::bots) {
    formation.after = rules.bot_fill_after.value();
    formation.least_factions = rules.bot_fill_require_human_each_side ? layout.factions() : 1;
    formation.least_seats = formation.least_factions;
  } else {
    formation.after = rules.short_handed_after;
    formation.least_factions = layout.has_named_factions()
                                   ? layout.factions()
                                   : std::min<std::size_t>(2, layout.factions());
    formation.least_seats = static_cast<std::size_t>(rules.min_players.value());
  }
  return formation;
}

}  // namespace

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

std::vector<Formation> formations_for(const ModeRules& rules, const Layout& layout) {
  std::vector<Formation> formations;
  bool all_within_band = true;
  for (const ShapeRule& shape : rules.shapes.empty() ? usual_table(layout) : rules.shapes) {
    Formation formation = formation_of(shape, layout);
    // A band may not overtake a shape that is preferred, but that it cannot make.
    formation.within_band = all_within_band = all_within_band && formation.within_band;
    if (layout.has_named_factions() && layout.has_equal_teams()) {
      add_permutations(std::move(formation), formations);
    } else {
      formations.push_back(std::move(formation));
    }
  }
  if (formations.empty()) formations.push_back(open_formation(layout));
  if (rules.bot_fill_after) formations.push_back(partial(Formation::Fill::bots, rules, layout));
  if (rules.min_players)
    formations.push_back(partial(Formation::Fill::short_handed, rules, layout));
  return formations;
}

}  // namespace muster::matching

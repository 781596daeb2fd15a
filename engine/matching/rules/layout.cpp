#include "matching/rules/layout.hpp"

#include <algorithm>

#include "matching/ticket/item_list.hpp"
#include "muster/attributes.hpp"

namespace muster::matching {

Layout::Layout(const ModeRules& rules) {
  if (rules.factions.empty()) {
    for (int team = 0; team < rules.team_count; ++team) {
      teams_.push_back({static_cast<std::size_t>(rules.team_size), teams_.size()});
    }
  }
  for (const Faction& faction : rules.factions) {
    teams_.insert(teams_.end(), static_cast<std::size_t>(faction.team_count),
                  {static_cast<std::size_t>(faction.team_size.value_or(rules.team_size)),
                   names_.size(), static_cast<FactionSet>(1U << names_.size())});
    names_.push_back(faction.name);
  }

  seats_.resize(std::size_t{1} << std::max<std::size_t>(names_.size(), 1));
  for (const Team& team : teams_) {
    largest_team_ = std::max(largest_team_, team.size);
    for (std::size_t set = 0; set < seats_.size(); ++set) {
      if ((set & team.bit) != 0) seats_[set] += team.size;
    }
  }
}

FactionSet Layout::accepted_by_all(const TicketRecord& ticket) const {
  FactionSet factions = any();
  for (std::size_t player = 0; has_named_factions() && heeds_choices_ && player < ticket.party_size;
       ++player)
    factions &= accepted(ticket.attribute(attributes::faction, player));
  return factions;
}

FactionSet Layout::set_of(std::span<const std::string> names) const {
  FactionSet factions = names.empty() ? any() : 0;
  for (const std::string& name : names) factions |= accepted(name);
  return factions;
}

FactionSet Layout::accepted(std::string_view listed) const {
  if (listed.empty()) return any();
  FactionSet factions = 0;
  for_each_item(listed, [&](std::string_view item) {
    const auto name = std::ranges::find(names_, item);
    if (name != names_.end()) factions |= static_cast<FactionSet>(1U << (name - names_.begin()));
  });
  return factions;
}

}  // namespace muster::matching

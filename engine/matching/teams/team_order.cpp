#include "matching/teams/team_order.hpp"

#include <algorithm>

namespace muster::matching {

void TeamOrder::shuffle_factions(const Layout& layout, std::uint64_t seed, bool may_swap) {
  const std::span<const Layout::Team> teams = layout.teams();
  const auto teams_of = [&](std::size_t faction) {
    return std::span{std::ranges::equal_range(teams, faction, {}, &Layout::Team::faction)};
  };
  const auto places_of = [&](std::size_t faction) {
    const auto first = static_cast<std::size_t>(teams_of(faction).data() - teams.data());
    return std::span{places_}.subspan(first, teams_of(faction).size());
  };
  for (std::size_t last = 0; last < layout.factions(); ++last) {
    shuffle(places_of(last), 2 * (seed * limits::factions + last));
    if (!may_swap) continue;
    std::vector<std::size_t> alike;
    for (std::size_t other = 0; other <= last; ++other) {
      if (std::ranges::equal(teams_of(other), teams_of(last), {}, &Layout::Team::size,
                             &Layout::Team::size))
        alike.push_back(other);
    }
    if (const std::size_t other =
            alike[draw(2 * (seed * limits::factions + last) + 1, alike.size())];
        other != last)
      std::ranges::swap_ranges(places_of(last), places_of(other));
  }
}

}  // namespace muster::matching

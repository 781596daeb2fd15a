#include "matching/teams/packer.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "support/host.hpp"
#include "support/property.hpp"

namespace muster::test {
namespace {

using matching::PartyCounts;

/// Tries every party size for every seat.
class PlainPacker {
 public:
  explicit PlainPacker(std::size_t team_size) : team_size_{team_size} {}

  bool fills(const PartyCounts& counts, std::size_t free_seats, std::size_t more_teams) {
    if (free_seats == 0) return more_teams == 0 || fills(counts, team_size_, more_teams - 1);
    const auto [known, is_new] = known_.try_emplace(counts, false);
    for (std::size_t size = 1; is_new && !known->second && size <= free_seats; ++size) {
      if (counts[size] == 0) continue;
      PartyCounts rest = counts;
      --rest[size];
      known->second = fills(rest, free_seats - size, more_teams);
    }
    return known->second;
  }

 private:
  std::size_t team_size_;
  std::map<PartyCounts, bool> known_;  // What is left tells how many seats are filled.
};

void check_lineup(std::span<const std::uint8_t> lineup, const matching::Mode& rules,
                  PartyCounts counts) {
  std::size_t players = 0;
  for (const std::size_t size : lineup) {
    RC_ASSERT(counts[size]-- > 0U);
    RC_ASSERT(players % rules.team_size() + size <= rules.team_size());
    players += size;
  }
  RC_ASSERT(players == rules.seats());
}

RC_GTEST_PROP(Packer, IsExactWithEnoughRetreatsAndSaysSoWhenItGivesUp, ()) {
  const matching::Mode rules{mode(between(4, 11), between(4, 6)), matching::Catalog{}};
  PartyCounts counts(rules.team_size() + 1);
  for (int sizes = between(1, 5); sizes > 0; --sizes) {
    counts[between<std::size_t>(1, rules.team_size())] = between<std::size_t>(1, 7);
  }
  const auto required = between<std::size_t>(0, rules.team_size());
  RC_PRE(required == 0 || counts[required] > 0);
  PartyCounts others = counts;
  if (required != 0) --others[required];
  const bool possible = PlainPacker{rules.team_size()}.fills(others, rules.team_size() - required,
                                                             rules.team_count() - 1);

  matching::Packer packer;
  for (const std::int64_t retreats : {std::int64_t{2}, std::numeric_limits<std::int64_t>::max()}) {
    const auto lineup = packer.fill(rules, rules.formations().open(), counts, retreats, required);
    RC_ASSERT(lineup.empty() != possible || (retreats == 2 && lineup.empty() && packer.gave_up()));
    if (lineup.empty()) continue;
    check_lineup(lineup, rules, counts);
    RC_ASSERT(required == 0 || std::ranges::count(lineup, required) > 0);
  }
}

}  // namespace
}  // namespace muster::test

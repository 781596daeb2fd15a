#include "judge.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <utility>

namespace muster::bench {

Judge::Judge(const Workload& workload, const Population& population)
    : rules_{workload.rules().modes.front()},
      population_{population},
      notes_(3 * population.tickets()),
      seated_(population.tickets()) {}

void Judge::on_match_found(const Match& match) {
  if (notes_.size() - noted_ <= match.tickets.size() + match.teams.size()) {
    fault_ = "more tickets were seated than exist";
    return;
  }
  std::uint32_t* note = &notes_[noted_];
  for (const Team& team : match.teams) {
    for (const Ticket& ticket : team.tickets) *note++ = static_cast<std::uint32_t>(ticket.trace());
    *note++ = end_of_team;
  }
  *note++ = end_of_match;
  noted_ = static_cast<std::size_t>(note - notes_.data());
}

Judge::Verdict Judge::verdict(Duration wait) {
  const double window = rules_.base_window + rules_.window_growth_per_second *
                                                 std::chrono::duration<double>{wait}.count();
  Verdict verdict{.fault = std::exchange(fault_, std::nullopt)};
  const std::span<const std::uint32_t> notes = std::span{notes_}.first(std::exchange(noted_, 0));

  std::size_t matches = 0;
  for (auto begin = notes.begin(); begin != notes.end(); ++matches) {
    const auto end = std::find(begin, notes.end(), end_of_match);
    const double spread = judge_match({begin, end}, verdict);
    if (spread > window) verdict.fault = "a match is wider than the window";
    verdict.mean_spread += spread;
    begin = end + 1;
  }
  verdict.mean_spread /= static_cast<double>(std::max<std::size_t>(matches, 1));

  for (const std::uint32_t note : notes) {
    if (note < end_of_team) seated_[note] = false;
  }
  return verdict;
}

// Returns the match's rating spread.
double Judge::judge_match(std::span<const std::uint32_t> notes, Verdict& verdict) {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
  std::size_t players = 0;
  for (const std::uint32_t note : notes) {
    if (note == end_of_team) {
      if (std::cmp_not_equal(players, rules_.team_size))
        verdict.fault = "a team has the wrong size";
      verdict.seated_players += std::exchange(players, 0);
      continue;
    }
    if (seated_[note]) verdict.fault = "a ticket was seated twice";
    seated_[note] = true;
    const std::span<const Player> party = population_.party(note);
    players += party.size();
    lowest = std::min(lowest, party.front().rating);
    highest = std::max(highest, party.front().rating);
  }
  if (std::ranges::count(notes, end_of_team) != rules_.team_count) {
    verdict.fault = "a match has the wrong number of teams";
  }
  return highest - lowest;
}

}  // namespace muster::bench

#include "matching/search/contest.hpp"

#include <algorithm>
#include <tuple>

namespace muster::matching {
namespace {

/// A chain of conflicts commits one candidate a round. This hands what is left of it to the caller,
/// who needs a single pass.
constexpr int most_rounds = 12;
constexpr std::size_t least_anchors_in_a_run = 512;
constexpr std::size_t most_runs_of_anchors = 64;

}  // namespace

std::span<const std::size_t> Contest::run(Board& board, const Query& query, MatchList& matches) {
  enter(board, query);
  for (int round = 0; round < most_rounds && !candidates_.empty(); ++round) {
    propose(board, query);
    bid(board);
    settle(board, query, matches);
  }
  for (const Candidate& candidate : candidates_) undecided_.push_back(candidate.anchor);
  std::ranges::sort(undecided_);
  return undecided_;
}

void Contest::enter(const Board& board, const Query& query) {
  most_members_ = query.shape.is_open() ? query.scope.mode->seats() : query.shape.lineup.size();
  // In a large match, neighbouring anchors would propose nearly the same tickets.
  const std::size_t stride = std::max<std::size_t>(1, most_members_ / most_seats_with_a_table);
  candidates_.clear();
  undecided_.clear();
  for (std::size_t position = 0; position < board.contenders().size(); ++position) {
    if (!board.is_free(position)) continue;
    if (position % stride == 0) {
      candidates_.push_back(
          {.anchor = position, .first_member = candidates_.size() * most_members_});
    } else {
      undecided_.push_back(position);
    }
  }
  members_.resize(candidates_.size() * most_members_);
}

// Calls `visit(finder, index)` for every candidate. The runs depend only on how many there are.
template <class Visit>
void Contest::in_runs(const Visit& visit) {
  const std::size_t count = candidates_.size();
  const std::size_t runs =
      std::clamp<std::size_t>(count / least_anchors_in_a_run, 1, most_runs_of_anchors);
  if (finders_.size() < runs) finders_.resize(runs);
  tasks_.for_each(runs, [&](std::size_t run) {
    for (std::size_t index = count * run / runs; index < count * (run + 1) / runs; ++index) {
      visit(finders_[run], static_cast<Index>(index));
    }
  });
}

void Contest::propose(const Board& board, const Query& query) {
  in_runs([&](Finder& finder, Index index) {
    Candidate& candidate = candidates_[index];
    const auto is_free = [&](const Contender* member) {
      return board.is_free(board.position_of(*member));
    };
    if (candidate.members > 0 && std::ranges::all_of(members_of(index), is_free)) return;
    const Contender& anchor = board.contenders()[candidate.anchor];
    const bool found = finder.find(board, query, anchor);
    candidate.members = found ? finder.members().size() : 0;
    candidate.in_doubt = !found && finder.gave_up();
    if (!found) return;
    candidate.spread = finder.spread();
    candidate.oldest_member =
        std::ranges::min(finder.members(), {}, &Contender::seniority)->seniority;
    candidate.anchor_seniority = anchor.seniority;
    std::ranges::copy(finder.members(), members_of(index).begin());
  });
}

void Contest::bid(const Board& board) {
  claims_.reset(board.contenders().size());
  const auto by_priority = [this](Index ours, Index theirs) { return precedes(ours, theirs); };
  in_runs([&](Finder& /*finder*/, Index index) {
    for (const Contender* member : members_of(index)) {
      claims_.bid(board.position_of(*member), index, by_priority);
    }
  });
}

void Contest::settle(Board& board, const Query& query, MatchList& matches) {
  winners_.clear();
  for (Index index = 0; index < candidates_.size(); ++index) {
    const auto is_held = [&](const Contender* member) {
      return claims_.holds(board.position_of(*member), index);
    };
    const Candidate& candidate = candidates_[index];
    if (candidate.in_doubt) undecided_.push_back(candidate.anchor);
    if (candidate.members > 0 && std::ranges::all_of(members_of(index), is_held)) {
      winners_.push_back(index);
    }
  }

  std::ranges::sort(winners_, [this](Index ours, Index theirs) { return precedes(ours, theirs); });
  for (const Index index : winners_) {
    for (const Contender* member : members_of(index)) board.take(board.position_of(*member));
  }
  for (const Index index : winners_) {
    substitute_.consider(board, query, members_of(index));
    commit(members_of(index), *query.scope.mode, matches);
  }
  // Tickets only leave, so an anchor that found nothing never will.
  std::erase_if(candidates_, [&](const Candidate& candidate) {
    return candidate.members == 0 || !board.is_free(candidate.anchor);
  });
}

bool Contest::precedes(Index ours, Index theirs) const {
  const auto priority = [this](Index index) {
    const Candidate& candidate = candidates_[index];
    return std::tie(candidate.spread, candidate.oldest_member, candidate.anchor_seniority);
  };
  return priority(ours) < priority(theirs);
}

std::span<const Contender*> Contest::members_of(Index index) {
  return std::span{members_}.subspan(candidates_[index].first_member, candidates_[index].members);
}

}  // namespace muster::matching

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "buckets/claims.hpp"
#include "machine/tasks.hpp"
#include "matching/search/finder.hpp"
#include "matching/search/match_list.hpp"
#include "matching/search/substitute.hpp"

namespace muster::matching {

/// Settles overlapping candidates on a board, with the same result on any number of threads.
///
/// In each round, tasks take runs of anchors and propose a candidate for each, reading only. Every
/// candidate bids on its tickets' claim words. After a barrier, those that hold all their claims
/// become matches, and the other anchors go round again.
class Contest {
 public:
  explicit Contest(const Tasks& tasks) : tasks_{tasks} {}

  /// Returns the positions of the anchors that may still have a match. The caller must try those.
  [[nodiscard]] std::span<const std::size_t> run(Board& board, const Query& query,
                                                 MatchList& matches);

 private:
  struct Candidate {
    std::size_t anchor = 0;
    std::size_t first_member = 0;
    // Its priority: the tightest first, then the one with the oldest ticket, then the older anchor.
    Points spread = 0;
    buckets::Seniority oldest_member{};
    buckets::Seniority anchor_seniority{};
    std::size_t members = 0;  // 0 if the anchor found nothing.
    bool in_doubt = false;
  };
  using Index = buckets::Claims::Candidate;

  void enter(const Board& board, const Query& query);
  void propose(const Board& board, const Query& query);
  void bid(const Board& board);
  void settle(Board& board, const Query& query, MatchList& matches);

  template <class Visit>
  void in_runs(const Visit& visit);
  [[nodiscard]] bool precedes(Index ours, Index theirs) const;
  [[nodiscard]] std::span<const Contender*> members_of(Index index);

  const Tasks& tasks_;
  buckets::Claims claims_;
  Substitute substitute_;
  std::vector<Finder> finders_;  // One for each run.
  std::vector<Candidate> candidates_;
  std::vector<const Contender*> members_;  // `most_members_` places for each candidate.
  std::size_t most_members_ = 0;
  std::vector<Index> winners_;
  std::vector<std::size_t> undecided_;
};

}  // namespace muster::matching

#pragma once

#include <cstddef>
#include <vector>

#include "matching/search/candidate_list.hpp"
#include "matching/search/local_search.hpp"
#include "matching/search/team_filler.hpp"

namespace muster::matching {

/// The bounded search, for a case that counting cannot settle: one with a plug-in, with many
/// conflicts among avoid lists, or whose proposal breaks a bound. It fills the teams under every
/// rule, from ever longer lists. Tickets that the anchor cannot meet use up none of its budget,
/// except for a plug-in, whose calls are the cost.
class PairSearch {
 public:
  PairSearch(CandidateList& candidates, TeamFiller& filler, LocalSearch& local_search,
             PluginFault& fault)
      : candidates_{candidates}, filler_{filler}, local_search_{local_search}, plugins_{fault} {}

  /// If it finds a match, the filler has it. `near_miss`, if given, breaks only bounds, and each
  /// list is first used to repair it.
  [[nodiscard]] bool find(PoolView& view, CandidateList::Query query, const TeamFiller::Job& job,
                          Proposal* near_miss);

  [[nodiscard]] bool gave_up() const { return gave_up_; }
  [[nodiscard]] std::size_t steps() const { return steps_; }

 private:
  [[nodiscard]] bool search(const PoolView& view, Proposal* near_miss);
  [[nodiscard]] bool repair(const Mode& mode, Proposal& near_miss);
  [[nodiscard]] std::size_t budget_for(const Mode& mode, std::size_t tickets_in_pool) const;
  void fill(const Mode& mode, std::size_t tickets_in_pool);
  [[nodiscard]] bool is_done() const {
    return has_found_ && (!job_.wants_most || job_.least_seats > job_.formation->most_seats);
  }
  [[nodiscard]] Group accepted_by_anchor(const Mode& mode, Group tickets, std::size_t required);

  CandidateList& candidates_;
  TeamFiller& filler_;
  LocalSearch& local_search_;
  TeamFiller::Job job_;
  bool has_found_ = false;
  PluginRule plugins_;
  std::vector<const TicketTerms*> asked_;
  std::vector<const TicketTerms*> accepted_;
  std::size_t steps_ = 0;
  bool gave_up_ = false;
  bool was_cut_ = false;  // The last list was only used for a repair.
};

}  // namespace muster::matching

#pragma once

#include <cstddef>
#include <vector>

#include "matching/search/candidate_list.hpp"
#include "matching/search/team_filler.hpp"

namespace muster::matching {

/// The bounded search, for a case that counting cannot settle: one with a plug-in, or with many
/// conflicts among avoid lists. It fills the teams under every rule, from ever longer lists.
/// Tickets that the anchor cannot meet use up none of its budget, except for a plug-in, whose calls
/// are the cost.
class PairSearch {
 public:
  PairSearch(CandidateList& candidates, TeamFiller& filler, PluginFault& fault)
      : candidates_{candidates}, filler_{filler}, plugins_{fault} {}

  /// If it finds a match, the filler has it.
  [[nodiscard]] bool find(PoolView& view, CandidateList::Query query, TeamFiller::Job job);

  [[nodiscard]] bool gave_up() const { return gave_up_; }
  [[nodiscard]] std::size_t steps() const { return steps_; }

 private:
  [[nodiscard]] Group accepted_by_anchor(const Mode& mode, Group tickets, std::size_t required);

  CandidateList& candidates_;
  TeamFiller& filler_;
  PluginRule plugins_;
  std::vector<const TicketTerms*> asked_;
  std::vector<const TicketTerms*> accepted_;
  std::size_t steps_ = 0;
  bool gave_up_ = false;
};

}  // namespace muster::matching

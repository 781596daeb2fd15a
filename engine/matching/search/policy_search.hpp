#pragma once

#include <vector>

#include "matching/search/candidate_list.hpp"
#include "matching/search/team_filler.hpp"

namespace muster::matching {

/// Lets a mode's own policy choose who plays, on behalf of one anchor. It only reads the view.
class PolicySearch {
 public:
  explicit PolicySearch(PluginFault& fault) : fault_{fault}, filler_{fault}, plugins_{fault} {}

  /// The proposal need not hold the anchor.
  [[nodiscard]] bool find(PoolView& view, const TicketTerms& anchor, DatacenterSet open,
                          Proposal& proposal);
  [[nodiscard]] std::size_t steps() const { return list_.steps(); }

 private:
  void list_candidates(PoolView& view, const TicketTerms& anchor, DatacenterSet open);
  [[nodiscard]] bool makes_match(const Mode& mode, const Selection& group, DatacenterSet open,
                                 Proposal& proposal);

  PluginFault& fault_;
  Constraints constraints_;
  CandidateList list_;
  TeamFiller filler_;
  BoundCheck bounds_{&fault_};
  PluginRule plugins_;
  std::vector<const TicketTerms*> offered_;
  std::vector<Candidate> candidates_;  // Those, as the policy sees them.
  std::vector<const TicketTerms*> chosen_;
};

}  // namespace muster::matching

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "matching/draft/drafter.hpp"
#include "matching/draft/shortlist.hpp"
#include "matching/draft/skimmer.hpp"

namespace muster::matching {

/// A valid match, whose tickets have not been claimed yet.
struct Proposal {
  const Formation* formation = nullptr;
  std::vector<Seat> seats;
};

/// Looks for a match on behalf of one ticket, the anchor: by the greedy window policy, or by the
/// mode's own. It only reads the table.
///
/// The greedy policy takes the anchor's data centres best first. In each it gathers a shortlist,
/// and drafts the first formation that the list can fill.
class Scout {
 public:
  /// Forgets how the searches so far have fared.
  void start_afresh() {
    give_ups_ = 0;
    last_skim_failed_ = false;
    searches_in_vain_ = searches_to_skip_ = 0;
  }

  [[nodiscard]] bool find(Table& table, const Card& anchor, std::span<const Formation> formations,
                          DatacenterSet open);
  /// Fills as many open seats as it can. `running.cards` are the players of the match.
  [[nodiscard]] bool backfill(Table& table, const Assignment& running);

  [[nodiscard]] const Proposal& proposal() const { return proposal_; }
  [[nodiscard]] std::int64_t steps_used() const { return steps_; }
  /// Whether a bound cut the last search short, so that it may have missed a match.
  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }
  [[nodiscard]] PluginFault& fault() { return fault_; }

 private:
  [[nodiscard]] bool find_greedily(Table& table, const Card& anchor,
                                   std::span<const Formation> formations, DatacenterSet open);
  [[nodiscard]] bool search(const Card& anchor, std::span<const Formation> formations,
                            DatacenterSet open);
  [[nodiscard]] bool search_crowd(const Card& anchor, std::span<const Formation> formations,
                                  DatacenterSet open);
  [[nodiscard]] bool search_if_worth_it(const Card& anchor, std::span<const Formation> formations,
                                        DatacenterSet open);
  [[nodiscard]] bool skim(const Card& anchor, const Formation& formation, DatacenterSet datacenter);
  [[nodiscard]] DatacenterSet next_datacenter(const Card& anchor, DatacenterSet left) const;
  void search_in(DatacenterSet datacenter, const Card& anchor,
                 std::span<const Formation> formations, Shortlist::Depth depth);
  [[nodiscard]] bool draft(const Assignment& assignment);
  [[nodiscard]] std::int64_t steps_for(std::size_t cards) const;
  [[nodiscard]] bool ask_policy(const Card& anchor, DatacenterSet open);
  [[nodiscard]] bool validate(const Selection& group, DatacenterSet open);
  [[nodiscard]] Shortlist::Depth first_depth() const;

  Table* table_ = nullptr;
  PluginFault fault_;
  Skimmer skimmer_;
  Shortlist shortlist_;
  Drafter drafter_{fault_};
  Opinions opinions_{fault_};
  TeamSheet running_;
  Proposal proposal_;
  std::size_t proposed_seats_ = 0;
  std::int64_t steps_ = 0;
  int give_ups_ = 0;
  std::size_t searches_in_vain_ = 0;
  std::size_t searches_to_skip_ = 0;
  bool last_skim_failed_ = false;
  bool is_in_doubt_ = false;

  // For a policy.
  std::vector<const Card*> offered_;
  std::vector<Candidate> candidates_;
  std::vector<const Card*> chosen_;
};

}  // namespace muster::matching

#pragma once

#include "matching/intake/admission.hpp"
#include "matching/tick/offers.hpp"
#include "matching/tick/reporter.hpp"

namespace muster::matching {

/// What follows new rules, a closure or an opening, for the tickets and offers that wait. Only the
/// owner calls it.
///
/// New rules and closures start a *review*, which goes through the tickets in the order of ids and
/// may take several steps. It files those that are unfiled, and withdraws those that cannot stay.
class Reconfiguration {
 public:
  Reconfiguration(ActiveRules& rules, TicketStore& store, Admission& admission, Offers& offers,
                  std::size_t tickets_per_step)
      : rules_{rules},
        store_{store},
        admission_{admission},
        offers_{offers},
        tickets_per_step_{tickets_per_step} {}

  /// These throw `std::out_of_range` for an id that no rules have had, or an unknown status.
  void set_availability(ModeId mode, const Availability& availability);
  void set_availability(DatacenterId datacenter, const Availability& availability);
  void set_outages(std::span<const Outage> outages);

  /// Puts the proposal in force for an engine that follows another. That one withdraws the tickets
  /// that no longer fit, or else the next `apply` does.
  void follow_new_rules();
  [[nodiscard]] bool is_reviewing() const { return reviewed_.has_value(); }
  [[nodiscard]] bool is_pending() const {
    return rules_.has_proposal() || has_closure_ || has_opening_;
  }
  void apply(Time now, Reporter& reporter);

 private:
  template <class Id>
  void change_availability(Id id, const Availability& availability);
  void require_known(ModeId mode) const;
  void require_known(DatacenterId datacenter) const;
  void enact_rules();
  void review_some(Time now, Reporter& reporter);
  [[nodiscard]] std::optional<Objection> review(Slot slot);
  void end_review();

  ActiveRules& rules_;
  TicketStore& store_;
  Admission& admission_;
  Offers& offers_;
  const std::size_t tickets_per_step_;
  std::optional<TicketId> reviewed_;  // During a review, the last ticket that it has reached.
  Time reviewed_at_ = Time::min();
  // Since the last `apply`.
  bool has_closure_ = false;
  bool has_opening_ = false;
};

}  // namespace muster::matching

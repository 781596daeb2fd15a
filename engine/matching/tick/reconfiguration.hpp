#pragma once

#include "matching/intake/admission.hpp"
#include "matching/tick/offers.hpp"
#include "matching/tick/reporter.hpp"

namespace muster::matching {

/// What follows new rules, a closure or an opening, for the tickets and offers that wait. Only the
/// owner calls it.
class Reconfiguration {
 public:
  Reconfiguration(ActiveRules& rules, TicketStore& store, Admission& admission, Offers& offers)
      : rules_{rules}, store_{store}, admission_{admission}, offers_{offers} {}

  /// Both throw `std::out_of_range` for an id that no rules have had, or an unknown status.
  void set_availability(ModeId mode, const Availability& availability);
  void set_availability(DatacenterId datacenter, const Availability& availability);

  /// Has the next `apply` hold all tickets and offers against the rules and closures in force.
  void request_review() { has_closure_ = true; }
  [[nodiscard]] bool is_pending() const {
    return rules_.has_proposal() || has_closure_ || has_opening_;
  }
  void apply(Time now, Reporter& reporter);

 private:
  template <class Id>
  void change_availability(Id id, const Availability& availability);
  void enact_rules(Time now, Reporter& reporter);
  void withdraw_stranded(Time now, Reporter& reporter);

  ActiveRules& rules_;
  TicketStore& store_;
  Admission& admission_;
  Offers& offers_;
  // Since the last `apply`.
  bool has_closure_ = false;
  bool has_opening_ = false;
};

}  // namespace muster::matching

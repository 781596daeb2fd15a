#pragma once

#include "matching/intake/ingress.hpp"
#include "matching/intake/journal.hpp"
#include "matching/tick/delivery.hpp"
#include "matching/tick/price_setter.hpp"
#include "matching/tick/reconfiguration.hpp"

namespace muster::matching {

/// An engine's state as changes: written out whole, and applied to another engine. It works on the
/// parts of one engine, and only that one's owner calls it.
struct Recovery {
  /// Reports the changes that lead from nothing to the present state.
  void snapshot(const Journal& journal) const;
  [[nodiscard]] Progress progress() const;

  // Each throws `std::invalid_argument` if the change does not fit the state.
  void restore(const TicketAdded& added) const;
  void restore(const TicketRemoved& removed) const;
  void restore(const RulesReplaced& replaced) const;
  void restore(const AvailabilitySet& set) const;
  void restore(const OfferChanged& changed) const { offers.restore(changed); }
  void restore(const OfferForgotten& forgotten) const { offers.restore(forgotten); }
  void restore(const PoolLearnt& learnt) const { price_setter.restore(learnt); }
  void restore(const ModeLearnt& learnt) const { price_setter.restore(learnt); }
  void restore(const Progress& progress) const;

  ActiveRules& rules;
  Ingress& ingress;
  TicketStore& store;
  Admission& admission;
  Offers& offers;
  Reconfiguration& reconfiguration;
  Delivery& delivery;
  PriceSetter& price_setter;
  Time& now;
};

}  // namespace muster::matching

#pragma once

#include <bit>
#include <optional>

#include "matching/rules/dimension.hpp"
#include "matching/rules/mutual_range.hpp"

namespace muster::matching {

/// A `distance` dimension: the numbers of a match's players lie near each other. Unless the rule
/// says otherwise, those of a party count with their mean.
class Distance : public BuiltInDimension {
 public:
  static constexpr bool splits_by_range = true;
  using State = MutualRange;

  Distance(const DimensionRule& rule, std::size_t number)
      : BuiltInDimension{rule, number, AttributeReader::Type::number, usual_reading()},
        within_{{rule.within, rule.relaxation},
                RelaxingLimit::Side::upper,
                WaitRule::own,
                rule.growth_per_second} {}

  [[nodiscard]] static AttributeReading usual_reading() {
    return {PartyValue::mean, IfMissing::reject};
  }
  [[nodiscard]] const RelaxingLimit& within() const { return within_; }

  /// Its least and its greatest number, or nothing if it has none.
  void compile(const TicketRecord& ticket, CompiledValues& values) const;

  [[nodiscard]] bool admits(const State& state, const TicketTerms& ticket) const {
    const Section ends = section_of(ticket.values, number());
    if (ends.empty()) return true;
    const double least = number_of(ends.front());
    const double most = number_of(ends.back());
    const double reach = reach_of(ticket);
    return state.admits(least, least, reach) && state.admits(most, most, reach) &&
           most - least <= reach;
  }
  void add(State& state, const TicketTerms& ticket) const {
    for (const std::uint64_t end : section_of(ticket.values, number()))
      state.add(number_of(end), reach_of(ticket));
  }
  template <class Emit>
  void split(const State& state, Group group, const TicketTerms& /*anchor*/,
             const Emit& emit) const {
    State conflict;
    for (const TicketTerms* ticket : group) add(conflict, *ticket);
    state.split(conflict, emit);
  }

 private:
  [[nodiscard]] double reach_of(const TicketTerms& ticket) const {
    // Decimal fractions are not exact in binary, and the bound is inclusive.
    constexpr double rounding = 1e-9;
    if (!insists(ticket)) return infinity;
    return within_.for_ticket(ticket.wait) + rounding;
  }

  RelaxingLimit within_;
};

}  // namespace muster::matching

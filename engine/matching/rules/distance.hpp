#pragma once

#include <bit>
#include <optional>

#include "matching/rules/dimension.hpp"
#include "matching/rules/mutual_range.hpp"

namespace muster::matching {

/// A `distance` dimension: the tickets' numbers, each the mean of its players', lie near each
/// other.
class Distance : public BuiltInDimension {
 public:
  static constexpr bool splits_by_range = true;
  using State = MutualRange;

  Distance(const DimensionRule& rule, std::size_t number)
      : BuiltInDimension{rule, number},
        within_{rule.within},
        growth_per_ns_{rule.growth_per_second / 1e9} {}

  [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const;
  void compile(const TicketRecord& ticket, CompiledValues& values) const;

  [[nodiscard]] bool admits(const State& state, const TicketTerms& ticket) const {
    const double mean = mean_of(ticket);
    return state.admits(mean, mean, reach_of(ticket));
  }
  void add(State& state, const TicketTerms& ticket) const {
    state.add(mean_of(ticket), reach_of(ticket));
  }

  template <class Emit>
  void split(const State& state, Group group, const TicketTerms& /*anchor*/,
             const Emit& emit) const {
    State conflict;
    for (const TicketTerms* ticket : group) add(conflict, *ticket);
    state.split(conflict, emit);
  }

 private:
  [[nodiscard]] std::optional<double> parse_mean(const TicketRecord& ticket) const;
  [[nodiscard]] double mean_of(const TicketTerms& ticket) const {
    return std::bit_cast<double>(ticket.values[number()]);
  }
  [[nodiscard]] double reach_of(const TicketTerms& ticket) const {
    // Decimal fractions are not exact in binary, and the bound is inclusive.
    constexpr double rounding = 1e-9;
    if (!insists(ticket)) return infinity;
    return within_ + growth_per_ns_ * static_cast<double>(ticket.wait.count()) + rounding;
  }

  double within_;
  double growth_per_ns_;
};

}  // namespace muster::matching

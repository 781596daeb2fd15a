#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "matching/rules/rule.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// What the built-in dimensions have in common: a name, a wait after which a ticket stops
/// insisting, and a word among a ticket's compiled values.
class BuiltInDimension {
 public:
  /// `number` is its position in the mode's `dimensions`.
  BuiltInDimension(const DimensionRule& rule, std::size_t number)
      : attribute_{rule.kind == DimensionRule::Kind::solos_apart ? "" : rule.attribute},
        relax_after_{rule.relax_after.value_or(Duration::max())},
        number_{number} {}

  [[nodiscard]] std::string_view name() const {
    return attribute_.empty() ? std::string_view{"solos_apart"} : attribute_;
  }
  [[nodiscard]] std::string relaxation() const {
    return "as the rule on " + (attribute_.empty() ? "solos" : attribute_) + " relaxes";
  }
  [[nodiscard]] std::size_t number() const { return number_; }

  void waive() { relax_after_ = Duration::min(); }

 protected:
  [[nodiscard]] const std::string& attribute() const { return attribute_; }
  [[nodiscard]] bool insists(const TicketTerms& ticket) const { return ticket.wait < relax_after_; }

 private:
  std::string attribute_;
  Duration relax_after_;
  std::size_t number_;
};

}  // namespace muster::matching

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "matching/rules/attribute_reader.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// What the built-in dimensions have in common: an attribute, a wait after which a ticket stops
/// insisting, and a section among a ticket's compiled values.
class BuiltInDimension {
 public:
  /// `number` is its position in the mode's `dimensions`.
  BuiltInDimension(const DimensionRule& rule, std::size_t number, AttributeReader::Type type,
                   const AttributeReading& usual)
      : reader_{rule.kind == DimensionRule::Kind::solos_apart ? "" : rule.attribute, type,
                rule.reading, usual},
        relax_after_{rule.relax_after.value_or(Duration::max())},
        number_{number} {}

  [[nodiscard]] std::string_view name() const {
    return attribute().empty() ? std::string_view{"solos_apart"} : attribute();
  }
  [[nodiscard]] std::string relaxation() const {
    return "as the rule on " + (attribute().empty() ? "solos" : attribute()) + " relaxes";
  }
  [[nodiscard]] std::size_t number() const { return number_; }

  [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const {
    return reader_.objection_to(ticket);
  }
  void waive() { relax_after_ = Duration::min(); }

 protected:
  [[nodiscard]] const std::string& attribute() const { return reader_.name(); }
  [[nodiscard]] const AttributeReader& reader() const { return reader_; }
  [[nodiscard]] bool insists(const TicketTerms& ticket) const { return ticket.wait < relax_after_; }

 private:
  AttributeReader reader_;
  Duration relax_after_;
  std::size_t number_;
};

}  // namespace muster::matching

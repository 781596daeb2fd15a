#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "matching/rules/rule.hpp"
#include "matching/ticket/record_strings.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// `same`: the tickets of a match agree on some attributes, however long they wait. Each
/// combination of values is a pool of its own, so no search ever tests this rule.
class SameAttributes {
 public:
  explicit SameAttributes(const ModeRules& rules) : names_{rules.same} {}

  [[nodiscard]] static std::string_view name() { return "same"; }
  [[nodiscard]] bool empty() const { return names_.empty(); }

  /// A player's value is their own, or else the ticket's. A party that disagrees is refused.
  [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const;
  void append_to_pool_key(const TicketRecord& ticket, std::string& text) const;
  /// Calls `visit(value)` for those that go into the key.
  template <class Visit>
  [[gnu::always_inline]] void for_each_value(const TicketRecord& ticket, const Visit& visit) const {
    if (empty()) return;
    const RecordStrings attributes = RecordStrings::of_attributes(ticket);
    for (const std::string& name : names_) visit(attributes.value_of(name, 0));
  }

  /// Such as "region=oce, input=pad", or nothing if the ticket has no value.
  [[nodiscard]] std::string describe(const TicketRecord& ticket) const;

 private:
  std::vector<std::string> names_;
};

}  // namespace muster::matching

#pragma once

#include <optional>
#include <vector>

#include "matching/rules/availability_table.hpp"
#include "matching/rules/catalog.hpp"
#include "matching/rules/mode.hpp"

namespace muster::matching {

/// The rules in force, those that are to replace them, and what the host has paused or closed. Only
/// the owner changes it, and never during a search.
class ActiveRules {
 public:
  /// Throws `std::invalid_argument` unless `rules` are valid.
  explicit ActiveRules(Rules rules);

  [[nodiscard]] const Rules& rules() const { return rules_; }
  /// By ModeId, with those that are no longer in the rules.
  [[nodiscard]] const std::vector<Mode>& modes() const { return modes_; }
  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  [[nodiscard]] Catalog& catalog() { return catalog_; }
  [[nodiscard]] const AvailabilityTable& availability() const { return availability_; }
  [[nodiscard]] AvailabilityTable& availability() { return availability_; }

  /// Their names can be found at once, and the rest waits for `enact`.
  [[nodiscard]] std::optional<RulesError> propose(Rules rules);
  [[nodiscard]] bool has_proposal() const { return proposal_.has_value(); }
  /// By ModeId, whether the proposal changes or drops the mode.
  [[nodiscard]] std::vector<bool> modes_to_change() const;
  /// The tickets of such a mode must be unfiled.
  void enact();
  /// So that they can be numbered as another engine's were. New rules must follow, and no other
  /// thread may be reading.
  void forget_names() {
    for (NameTable* table : {&catalog_.modes, &catalog_.roles, &catalog_.datacenters})
      table->clear();
    modes_.clear();
    availability_ = {};
  }

 private:
  Catalog catalog_;
  AvailabilityTable availability_;
  Rules rules_;
  std::optional<Rules> proposal_;
  std::vector<Mode> modes_;
};

}  // namespace muster::matching

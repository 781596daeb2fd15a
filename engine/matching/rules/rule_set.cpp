#include "matching/rules/rule_set.hpp"

namespace muster::matching {

RuleSet::RuleSet(const ModeRules& rules)
    : window{rules}, has_dimensions{!rules.dimensions.empty()} {
  if (rules.base_ping) ping.emplace(rules);
  for (std::size_t number = 0; const DimensionRule& rule : rules.dimensions) {
    if (rule.kind == DimensionRule::Kind::distance) {
      distances.emplace_back(rule, number);
    } else if (rule.kind != DimensionRule::Kind::demand) {
      shared_values.emplace_back(rule, number);
    }
    ++number;
  }
}

void RuleSet::waive(std::string_view name) {
  if (name == RatingWindow::name()) window.waive();
  if (name == PingLimit::name()) ping.reset();
  const auto waive_among = [name](auto& dimensions) {
    for (BuiltInDimension& dimension : dimensions) {
      if (dimension.name() == name) dimension.waive();
    }
  };
  waive_among(shared_values);
  waive_among(distances);
}

void Constraints::reset(const RuleSet& rules, DatacenterSet datacenters, double max_spread) {
  rules_ = &rules;
  window_ = {.ratings = {}, .max_spread = max_spread};
  datacenters_ = rules.ping ? datacenters : all_datacenters;
  if (!rules.has_dimensions) return;
  shared_values_.assign(rules.shared_values.size(), {});
  distances_.assign(rules.distances.size(), {});
}

}  // namespace muster::matching

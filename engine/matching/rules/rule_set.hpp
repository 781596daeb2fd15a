#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "matching/rules/distance.hpp"
#include "matching/rules/ping_limit.hpp"
#include "matching/rules/rating_window.hpp"
#include "matching/rules/shared_value.hpp"

namespace muster::matching {

/// The group rules that a mode uses. This file is the one list of them: admission, the search,
/// backfill, the explainer and the final check all go through `all_of` and `Constraints`.
struct RuleSet {
  explicit RuleSet(const ModeRules& rules);

  /// Calls `visit(rule)` for each, while that returns true. Explanations blame them in this order.
  template <class Visit>
  [[gnu::always_inline]] bool all_of(const Visit& visit) const {
    if (!visit(window) || (ping && !visit(*ping))) return false;
    return !has_dimensions ||
           (std::ranges::all_of(shared_values, visit) && std::ranges::all_of(distances, visit));
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    all_of([&](const GroupRule auto& rule) { return visit(rule), true; });
  }

  /// Makes the rules of that name admit everybody.
  void waive(std::string_view name);

  RatingWindow window;
  std::optional<PingLimit> ping;
  std::vector<SharedValue> shared_values;
  std::vector<Distance> distances;
  bool has_dimensions;
};

/// What some tickets, and the cases that a search has chosen, ask of one more ticket.
class Constraints {
 public:
  /// With no ticket yet. The match must be in one of `datacenters`, and its ratings may differ by
  /// at most `max_spread`.
  void reset(const RuleSet& rules, DatacenterSet datacenters, double max_spread = infinity);

  [[nodiscard]] [[gnu::always_inline]] bool admits(const TicketTerms& ticket) const {
    return rules_->all_of(
        [&](const auto& rule) { return rule.admits(state(*this, rule), ticket); });
  }
  /// The name of the first rule that does not admit the ticket, or nothing.
  [[nodiscard]] std::string_view rule_against(const TicketTerms& ticket) const {
    std::string_view name;
    rules_->all_of([&](const auto& rule) {
      if (!rule.admits(state(*this, rule), ticket)) name = rule.name();
      return name.empty();
    });
    return name;
  }
  /// It does not ask `admits`: the players of a running match are in it whatever the rules say.
  void add(const TicketTerms& ticket) {
    rules_->for_each([&](const auto& rule) { rule.add(state(*this, rule), ticket); });
  }

  /// Calls `visit(rule)` for a rule that `group` would break, if there is one. Those that split
  /// into a few values come first, so that ranges are split only among tickets that share those.
  template <class Visit>
  bool with_broken_rule(Group group, const Visit& visit) const {
    const auto is_broken = [&](const auto& rule) {
      auto joined = state(*this, rule);
      for (const TicketTerms* ticket : group) {
        if (!rule.admits(joined, *ticket)) return visit(rule), true;
        rule.add(joined, *ticket);
      }
      return false;
    };
    const auto keeps = [&](bool by_range) {
      return rules_->all_of([&]<class Rule>(const Rule& rule) {
        return Rule::splits_by_range != by_range || !is_broken(rule);
      });
    };
    return !keeps(false) || !keeps(true);
  }

  /// Calls `emit(constraints)` for the narrower cases into which `rule` splits this one, best
  /// first.
  template <GroupRule Rule, class Emit>
  void split(const Rule& rule, Group group, const TicketTerms& anchor, const Emit& emit) const {
    rule.split(state(*this, rule), group, anchor, [&](const typename Rule::State& narrower) {
      Constraints part = *this;
      state(part, rule) = narrower;
      emit(std::move(part));
    });
  }

  /// Admits only those who are rated from `low` to `high`, and accept all that are.
  void confine_ratings(Points low, Points high) {
    window_.ratings.confine(static_cast<double>(low), static_cast<double>(high));
  }

  [[nodiscard]] const RatingWindow::State& window() const { return window_; }
  [[nodiscard]] DatacenterSet datacenters() const { return datacenters_; }

 private:
  template <class Self, GroupRule Rule>
  [[nodiscard]] static auto& state(Self& self, const Rule& rule) {
    if constexpr (std::same_as<Rule, RatingWindow>) {
      return self.window_;
    } else if constexpr (std::same_as<Rule, PingLimit>) {
      return self.datacenters_;
    } else if constexpr (std::same_as<Rule, SharedValue>) {
      return self.shared_values_.begin()[&rule - self.rules_->shared_values.data()];
    } else {
      return self.distances_.begin()[&rule - self.rules_->distances.data()];
    }
  }

  const RuleSet* rules_ = nullptr;
  RatingWindow::State window_;
  PingLimit::State datacenters_ = all_datacenters;
  std::vector<SharedValue::State> shared_values_;
  std::vector<Distance::State> distances_;
};

}  // namespace muster::matching

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "matching/rules/measure.hpp"
#include "matching/rules/rule_set.hpp"

namespace muster::matching {

/// The rules about a whole team or match, compiled: a mode's own `bounds`, `max_team_gap`, and any
/// window, ping or distance limit that relaxes by the wait of the match rather than of the ticket.
/// Its preferences are measures too. A `BoundCheck` holds teams against all of them.
class Bounds {
 public:
  struct Node {
    std::string name{};
    Bound::Kind kind = Bound::Kind::value;
    std::size_t measure = 0;
    std::optional<std::size_t> reference{};  ///< A measure, or else `constant`.
    double constant = 0;
    std::optional<RelaxingLimit> at_least{};
    std::optional<RelaxingLimit> at_most{};
    bool is_strict = false;
    std::vector<std::size_t> members{};  ///< Earlier nodes.

    [[nodiscard]] bool is_group() const { return kind >= Bound::Kind::all_of; }
  };
  struct Weighted {
    std::size_t measure = 0;
    double weight = 0;
  };
  /// Nodes that all have to hold.
  using Conjunction = std::vector<std::size_t>;
  /// One way to keep the bounds: these hold, and the shortest wait is in `[from, until)`.
  struct Alternative {
    Conjunction nodes{};
    Duration from{};
    Duration until = Duration::max();
  };

  Bounds(const ModeRules& rules, const Layout& layout, const RuleSet& group_rules);

  /// Of all of them together.
  [[nodiscard]] static std::string_view name() { return "bounds"; }
  [[nodiscard]] static std::string relaxation(std::string_view name) {
    return "as the limit on " + std::string{name} + " relaxes";
  }

  /// Those of a ticket's compiled values, with the sections of the dimensions.
  [[nodiscard]] std::size_t sections() const { return sections_; }
  [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const;
  void compile(const TicketRecord& ticket, CompiledValues& values) const;
  void waive(std::string_view name);

  [[nodiscard]] std::span<const CompiledMeasure> measures() const { return measures_; }
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] std::span<const Weighted> preferences() const { return preferences_; }
  /// Those that are in no group.
  [[nodiscard]] const Conjunction& required() const { return required_; }
  /// The same multiplied out, and split at the steps of limits: a match keeps the bounds exactly if
  /// it keeps one of these. A search that takes them in turn can drop a ticket as soon as it breaks
  /// one.
  [[nodiscard]] std::span<const Alternative> alternatives() const { return alternatives_; }

  /// The roles whose players some measure singles out.
  [[nodiscard]] RoleSet measured_roles() const { return measured_roles_; }
  [[nodiscard]] bool reads_attributes() const {
    return std::ranges::any_of(measures_, &CompiledMeasure::has_section);
  }
  /// Whether tickets can break a bound before they have teams, and whether their teams matter to
  /// any.
  [[nodiscard]] bool judges_groups() const { return judges_groups_; }
  [[nodiscard]] bool judges_teams() const { return judges_teams_; }
  /// Whether a team that is filled one ticket at a time may show only at the end that it breaks
  /// one, as with its mean. Otherwise a large match is better filled afresh than repaired.
  [[nodiscard]] bool judges_whole_teams() const { return judges_whole_teams_; }
  [[nodiscard]] bool reads_ping() const { return reads_ping_; }
  [[nodiscard]] bool names_factions() const { return names_factions_; }
  /// Whether a preference says how to split the players, in place of their ratings.
  [[nodiscard]] bool prefers_a_split() const { return prefers_a_split_; }

 private:
  void add(const Bound& bound, const ModeRules& rules, const Layout& layout);
  void add_built_in(const ModeRules& rules, const Layout& layout, const RuleSet& group_rules);
  std::size_t add(const Measure& measure, const ModeRules& rules, const Layout& layout,
                  bool counts_items = false);
  [[nodiscard]] std::vector<Conjunction> multiply_out(const Conjunction& nodes) const;
  void list_alternatives();

  std::vector<CompiledMeasure> measures_;
  std::vector<Node> nodes_;
  std::vector<Weighted> preferences_;
  Conjunction required_;
  std::vector<Alternative> alternatives_;
  std::size_t sections_;
  RoleSet measured_roles_ = 0;
  bool judges_groups_ = false;
  bool judges_teams_ = false;
  bool judges_whole_teams_ = false;
  bool reads_ping_ = false;
  bool names_factions_ = false;
  bool prefers_a_split_ = false;
};

}  // namespace muster::matching

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "matching/rules/active_rules.hpp"
#include "matching/ticket/ticket_record.hpp"

namespace muster::matching {

/// A player's rating in `mode`, in the role at that position of its rules if one is given.
[[nodiscard]] double rating_in_play(const TicketRecord& ticket, std::size_t player,
                                    const ModeRules& mode, std::optional<std::size_t> role);

/// Makes a ticket's variants: for each of its modes, one for each way to narrow its players' roles
/// until neither a rating nor a bound depends on the choice that is left.
class VariantBuilder {
 public:
  explicit VariantBuilder(const ActiveRules& rules) : rules_{rules} {}

  /// If not, the ticket waits as it is.
  [[nodiscard]] static bool may_vary(const Mode& mode, const TicketRecord& ticket) {
    return ticket.has_variants || mode.bounds().measured_roles() != 0;
  }
  [[nodiscard]] bool may_vary(const TicketRecord& ticket) const {
    if (!rules_.availability().is_in_rules(ticket.mode)) return ticket.has_variants;
    return may_vary(mode_of(ticket.mode), ticket);
  }

  /// A new ticket must suit all its modes. One that has waited before keeps those that it suits.
  [[nodiscard]] std::optional<Objection> build(const TicketRecord& ticket);
  /// At least one, in order of preference, each with its rating.
  [[nodiscard]] std::span<RecordCopy> variants() { return variants_; }

 private:
  /// Roles of one player that nothing tells apart.
  struct Choice {
    double rating = 0;
    RoleSet set = 0;
    std::vector<RoleId> roles{};
  };
  /// By player, the position of one of their choices.
  using Combination = std::vector<std::uint8_t>;

  [[nodiscard]] const Mode& mode_of(ModeId id) const {
    return rules_.modes()[static_cast<std::size_t>(id)];
  }
  [[nodiscard]] std::optional<Objection> list_modes(const TicketRecord& ticket);
  [[nodiscard]] std::optional<Objection> add_mode(const TicketRecord& ticket, ModeId id);
  void list_choices(const TicketRecord& ticket, std::size_t player, const Mode& mode);
  void combine(const Roles& roles, std::size_t player);
  [[nodiscard]] std::optional<Objection> add(TicketRequest request, const TicketRecord& ticket,
                                             const Combination& combination);

  const ActiveRules& rules_;
  std::vector<ModeId> modes_;
  std::vector<RecordCopy> variants_;

  // Of one mode.
  std::vector<std::vector<Choice>> choices_;  // By player.
  std::vector<RoleSet> accepted_;             // By player, as far as they are narrowed.
  Combination combination_;
  std::vector<Combination> combinations_;
  std::vector<Player> players_;
  RequestViews views_;
};

}  // namespace muster::matching

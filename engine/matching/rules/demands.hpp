#pragma once

#include <vector>

#include "matching/rules/dimension.hpp"

namespace muster::matching {

/// What a ticket itself asks of the others: a range of ratings in any mode, and a range or a list
/// for the attribute of each `demand` dimension. It need not meet its own demands, so this is a
/// rule about pairs, and an `AvoidIndex` tests it beside the avoid lists.
class Demands {
 public:
  explicit Demands(const ModeRules& rules);

  [[nodiscard]] static std::string_view name() { return "demands"; }

  [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const;
  void compile(const TicketRecord& ticket, CompiledHead& head, CompiledValues& values) const;
  /// The ticket must have its values.
  void read(TicketTerms& ticket) const;
  /// Whether `other` meets the demands of `ticket`, which must have some.
  [[nodiscard]] bool accepts(const TicketTerms& ticket, const TicketTerms& other) const;
  void waive() { is_waived_ = true; }

 private:
  /// Its section holds the least and the most that the ticket demands, the items that it accepts,
  /// and then for each player who counts their number and their items.
  class OnAttribute : public BuiltInDimension {
   public:
    OnAttribute(const DimensionRule& rule, std::size_t number);

    [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const;
    void compile(const TicketRecord& ticket, CompiledValues& values) const;
    [[nodiscard]] bool is_made_by(const TicketTerms& ticket) const;
    [[nodiscard]] bool accepts(const TicketTerms& ticket, const TicketTerms& other) const;

   private:
    /// In place of the length of the accepted items.
    static constexpr std::uint64_t any_item = UINT64_MAX;

    AttributeReader least_;
    AttributeReader most_;
    AttributeReader accepted_;
  };

  std::vector<OnAttribute> on_attributes_;
  bool is_waived_ = false;
};

}  // namespace muster::matching

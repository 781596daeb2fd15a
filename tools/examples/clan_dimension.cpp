// A dimension: tickets whose first players are in one clan never share a ranked match, so that they
// cannot throw it to each other.

#include <memory>

#include <muster/plugins.hpp>

namespace {

class ClansApart final : public muster::Dimension {
 public:
  [[nodiscard]] std::string_view name() const override { return "clans apart"; }

  [[nodiscard]] muster::Selection accept(
      const muster::Candidate& ticket,
      std::span<const muster::Candidate> candidates) const override {
    const std::string_view clan = ticket.ticket.attribute("clan", 0);
    const bool is_free = clan.empty() || !ticket.ticket.ranked();
    muster::Selection accepted;
    for (std::size_t at = 0; at < candidates.size(); ++at) {
      if (is_free || candidates[at].ticket.attribute("clan", 0) != clan) accepted.push_back(at);
    }
    return accepted;
  }
};

}  // namespace

void muster_add_plugins(muster::Rules& rules) {
  const auto dimension = std::make_shared<ClansApart>();
  for (muster::ModeRules& mode : rules.modes) mode.plugins.dimensions.push_back(dimension);
}

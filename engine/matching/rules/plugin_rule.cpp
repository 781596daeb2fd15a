#include "matching/rules/plugin_rule.hpp"

#include <algorithm>

namespace muster::matching {

void PluginRule::start(Dimensions dimensions, Group tickets) {
  dimensions_ = dimensions;
  tickets_ = tickets;
  if (matter()) accepted_.assign(tickets.size(), {});
}

bool PluginRule::accepts(std::size_t ticket, std::size_t other) {
  std::vector<bool>& accepted = accepted_[ticket];
  if (accepted.empty()) {
    candidates_.clear();
    origins_.clear();
    for (std::size_t at = 0; at < tickets_.size(); ++at) {
      if (at == ticket) continue;
      candidates_.push_back(candidate_of(*tickets_[at]));
      origins_.push_back(at);
    }
    for (const auto& dimension : dimensions_) narrow(*dimension, *tickets_[ticket]);
    accepted.resize(tickets_.size());
    for (const std::size_t at : origins_) accepted[at] = true;
  }
  return accepted[other];
}

void PluginRule::narrow(const Dimension& dimension, const TicketTerms& ticket) {
  if (candidates_.empty()) return;
  Selection chosen = fault_.guard(
      dimension.name(), [&] { return dimension.accept(candidate_of(ticket), candidates_); });
  std::ranges::sort(chosen);
  chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
  if (!chosen.empty() && chosen.back() >= candidates_.size()) {
    fault_.note(dimension.name(), "it accepted a position past its candidates");
    chosen.clear();
  }
  for (std::size_t kept = 0; const std::size_t at : chosen) {
    candidates_[kept] = candidates_[at];
    origins_[kept++] = origins_[at];
  }
  candidates_.erase(candidates_.begin() + std::ssize(chosen), candidates_.end());
  origins_.resize(chosen.size());
}

}  // namespace muster::matching

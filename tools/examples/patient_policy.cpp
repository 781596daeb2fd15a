// A policy: a ticket plays with the nearest ratings that fill a match, but for its first five
// seconds only if they are all within 50 points of it.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <memory>
#include <numeric>

#include <muster/plugins.hpp>

namespace {

class Patient final : public muster::Policy {
 public:
  [[nodiscard]] std::vector<muster::Selection> choose(const muster::Choice& choice) const override {
    const muster::Candidate& served = choice.candidates.front();
    const auto distance = [&](std::size_t at) {
      return std::abs(choice.candidates[at].ticket.rating() - served.ticket.rating());
    };
    muster::Selection nearest(choice.candidates.size());
    std::iota(nearest.begin(), nearest.end(), 0);
    std::ranges::stable_sort(nearest, {}, distance);

    auto free_seats = static_cast<std::size_t>(choice.rules.team_size) *
                      static_cast<std::size_t>(choice.rules.team_count);
    muster::Selection group;
    for (const std::size_t at : nearest) {
      if (served.wait < std::chrono::seconds{5} && distance(at) > 50) break;
      const std::size_t size = choice.candidates[at].ticket.players().size();
      if (size > free_seats) continue;
      free_seats -= size;
      group.push_back(at);
    }
    if (!choice.is_valid(group)) return {};
    return {group};
  }
};

}  // namespace

void muster_add_plugins(muster::Rules& rules) {
  const auto policy = std::make_shared<Patient>();
  for (muster::ModeRules& mode : rules.modes) mode.plugins.policy = policy;
}

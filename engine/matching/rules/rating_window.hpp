#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "matching/rules/mutual_range.hpp"
#include "matching/rules/rule.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// The tickets of a match are near each other in rating: within each one's window or, under
/// `WindowRule::oldest`, within that of its longest waiter.
class RatingWindow {
 public:
  static constexpr bool splits_by_range = true;

  struct State {
    MutualRange ratings;
    /// No two tickets differ by more. It must be set before any is added.
    double max_spread = infinity;

    /// Whether it could admit some ticket rated from `least` to `most`, with at most `window`.
    [[nodiscard]] bool admits(Rating least, Rating most, Rating window) const {
      return ratings.admits(least, most, std::min<double>(window, max_spread));
    }
  };

  explicit RatingWindow(const ModeRules& rules)
      : base_{to_capped_points(rules.base_window)},
        max_{rules.max_window ? to_capped_points(*rules.max_window) : unlimited},
        growth_per_second_{rules.window_growth_per_second},
        is_mutual_{rules.window_rule == WindowRule::mutual},
        allows_override_{rules.allow_window_override} {}

  [[nodiscard]] static std::string_view name() { return "window"; }
  [[nodiscard]] static std::string relaxation() { return "as the window widens"; }

  [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const {
    if (!ticket.ignores_window || allows_override_) return std::nullopt;
    return Objection{Code::window_override_not_allowed,
                     "ignore_window needs allow_window_override in the mode's rules"};
  }

  [[nodiscard]] Points after(Duration wait) const {
    if (wait == Duration{}) return base_;
    return std::min(base_ + to_capped_points(growth_per_second_ * seconds_in(wait)), max_);
  }
  /// What a ticket asks of the others by itself.
  [[nodiscard]] Rating own_window(Duration wait) const {
    return static_cast<Rating>(is_mutual_ ? after(wait) : unlimited);
  }
  /// What a match is held to by its longest wait.
  [[nodiscard]] double max_spread(Duration longest_wait) const {
    return is_mutual_ ? infinity : static_cast<double>(after(longest_wait));
  }
  [[nodiscard]] bool is_mutual() const { return is_mutual_; }

  void read(TicketTerms& ticket) const { ticket.window = own_window(ticket.wait); }
  void waive() { base_ = max_ = unlimited; }

  [[nodiscard]] static bool admits(const State& state, const TicketTerms& ticket) {
    return state.admits(ticket.rating, ticket.rating, ticket.window) || ticket.ignores_window;
  }

  static void add(State& state, const TicketTerms& ticket) {
    if (!ticket.ignores_window)
      state.ratings.add(ticket.rating, std::min<double>(ticket.window, state.max_spread));
  }

  template <class Emit>
  static void split(const State& state, Group group, const TicketTerms& /*anchor*/,
                    const Emit& emit) {
    State conflict{.ratings = {}, .max_spread = state.max_spread};
    for (const TicketTerms* ticket : group) add(conflict, *ticket);
    state.ratings.split(conflict.ratings, [&](const MutualRange& part) {
      emit(State{part, state.max_spread});
    });
  }

 private:
  Points base_;
  Points max_;
  double growth_per_second_;
  bool is_mutual_;
  bool allows_override_;
};

}  // namespace muster::matching

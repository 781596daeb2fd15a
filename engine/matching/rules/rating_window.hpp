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
      : limit_{{rules.base_window, rules.window_relaxation},
               RelaxingLimit::Side::upper,
               rules.window_rule == WindowRule::mutual ? WaitRule::own : WaitRule::longest,
               rules.window_growth_per_second},
        max_{rules.max_window.value_or(infinity)},
        scales_{rules.window_by_rating},
        allows_override_{rules.allow_window_override} {}

  [[nodiscard]] static std::string_view name() { return "window"; }
  [[nodiscard]] static std::string relaxation() { return "as the window widens"; }

  [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const {
    if (!ticket.ignores_window || allows_override_) return std::nullopt;
    return Objection{Code::window_override_not_allowed,
                     "ignore_window needs allow_window_override in the mode's rules"};
  }

  [[nodiscard]] Points after(Duration wait, double factor = 1) const {
    return to_capped_points(factor * std::min(limit_.after(wait), max_));
  }
  /// The largest factor of any rating from `least` to `most`.
  [[nodiscard]] double factor_of(Rating least, Rating most) const {
    double factor = 1;
    for (const WindowScale& scale : scales_) {
      const Points from = to_points(scale.rating);
      if (from <= most) factor = from <= least ? scale.factor : std::max(factor, scale.factor);
    }
    return factor;
  }
  [[nodiscard]] bool depends_on_rating() const { return !scales_.empty(); }
  /// The most that a ticket rated from `least` to `most` allows the others by itself.
  [[nodiscard]] Rating own_window(Duration wait, Rating least, Rating most) const {
    return static_cast<Rating>(is_mutual() ? after(wait, factor_of(least, most)) : unlimited);
  }
  /// What a match is held to by its longest wait.
  [[nodiscard]] double max_spread(Duration longest_wait) const {
    return is_mutual() ? infinity : static_cast<double>(after(longest_wait));
  }
  [[nodiscard]] bool is_mutual() const { return limit_.by() != WaitRule::longest; }
  [[nodiscard]] const RelaxingLimit& limit() const { return limit_; }

  void read(TicketTerms& ticket) const {
    ticket.window = own_window(ticket.wait, ticket.rating, ticket.rating);
  }
  void waive() {
    limit_ = {{infinity}, RelaxingLimit::Side::upper, limit_.by()};
    max_ = infinity;
  }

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
  RelaxingLimit limit_;
  double max_;
  std::vector<WindowScale> scales_;
  bool allows_override_;
};

}  // namespace muster::matching

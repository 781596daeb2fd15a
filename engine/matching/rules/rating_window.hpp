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
        per_deviation_{rules.window_per_deviation},
        most_extra_{per_deviation_ * rules.ratings.deviation},
        allows_override_{rules.allow_window_override} {}

  [[nodiscard]] static std::string_view name() { return "window"; }
  [[nodiscard]] static std::string relaxation() { return "as the window widens"; }

  [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const;

  [[nodiscard]] Points after(Duration wait, double factor = 1, double extra = 0) const {
    return to_capped_points(factor * std::min(limit_.after(wait) + extra, max_));
  }
  [[nodiscard]] bool reads_deviation() const { return per_deviation_ > 0; }
  /// What the most uncertain rating of the ticket adds to its window.
  [[nodiscard]] double extra_of(const TicketRecord& ticket) const;
  [[nodiscard]] double extra_for(double deviation) const {
    return std::clamp(per_deviation_ * deviation, 0.0, most_extra_);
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
  /// Whether a younger ticket can have a wider window.
  [[nodiscard]] bool varies_by_ticket() const { return !scales_.empty() || reads_deviation(); }
  /// The most that a ticket rated from `least` to `most` allows the others by itself.
  [[nodiscard]] Rating widest(Duration wait, Rating least, Rating most) const {
    return own_window(wait, factor_of(least, most), most_extra_);
  }
  /// What a match is held to by its longest wait.
  [[nodiscard]] double max_spread(Duration longest_wait) const {
    return is_mutual() ? infinity : static_cast<double>(after(longest_wait));
  }
  [[nodiscard]] bool is_mutual() const { return limit_.by() != WaitRule::longest; }
  [[nodiscard]] const RelaxingLimit& limit() const { return limit_; }

  void read(TicketTerms& ticket) const {
    const double extra = reads_deviation() ? CompiledHead::of(ticket.values).extra_window : 0;
    ticket.window = own_window(ticket.wait, factor_of(ticket.rating, ticket.rating), extra);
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
  [[nodiscard]] Rating own_window(Duration wait, double factor, double extra) const {
    return static_cast<Rating>(is_mutual() ? after(wait, factor, extra) : unlimited);
  }

  RelaxingLimit limit_;
  double max_;
  std::vector<WindowScale> scales_;
  double per_deviation_;
  double most_extra_;
  bool allows_override_;
};

}  // namespace muster::matching

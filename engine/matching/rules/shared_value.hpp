#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "matching/rules/dimension.hpp"

namespace muster::matching {

/// If any ticket of a match insists, there is a value that all of them accept. For `shared_item` a
/// ticket accepts the items that all its players list, or any if they list none. For `equal` and
/// `solos_apart` it accepts exactly one.
class SharedValue : public BuiltInDimension {
 public:
  static constexpr bool splits_by_range = false;
  /// The 64-bit hash of a value's text.
  using Value = std::uint64_t;

  struct State {
    enum class Insistence : std::uint8_t { undecided, some, none };

    Insistence insistence = Insistence::undecided;
    /// While `accepts_any`, these are the values that other cases cover. After that they are the
    /// ones that the group accepts.
    std::vector<Value> values{};
    bool accepts_any = true;
  };

  SharedValue(const DimensionRule& rule, std::size_t number);

  /// Its section is absent if it accepts any value.
  void compile(const TicketRecord& ticket, CompiledValues& values) const;

  [[nodiscard]] bool admits(const State& state, const TicketTerms& ticket) const {
    using enum State::Insistence;
    if (state.insistence == none) return !insists(ticket);
    if (state.insistence == undecided && !insists(ticket)) return true;
    const std::optional<Values> accepted = values_of(ticket);
    if (!accepted) return state.accepts_any || !state.values.empty();
    return std::ranges::any_of(*accepted, [&](Value value) { return allows(state, value); });
  }
  void add(State& state, const TicketTerms& ticket) const;
  void split(const State& state, Group group, const TicketTerms& anchor,
             const std::function<void(const State&)>& emit) const;

  /// For a `shared_item` dimension, the item that the match plays, if there is one: the first that
  /// all accept, in the first list among `oldest_first`. With a vote, that only breaks a tie.
  [[nodiscard]] std::optional<Attribute> item_for(Group oldest_first) const;

 private:
  using Values = std::span<const Value>;

  [[nodiscard]] std::optional<Values> values_of(const TicketTerms& ticket) const {
    if (!has_section(ticket.values, number())) return std::nullopt;
    return section_of(ticket.values, number());
  }
  [[nodiscard]] static bool has(Values values, Value value) {
    return std::ranges::find(values, value) != values.end();
  }
  [[nodiscard]] static bool allows(const State& state, Value value) {
    return has(state.values, value) != state.accepts_any;
  }

  DimensionRule::Kind kind_;
  bool reads_lists_;
  bool has_vote_;
};

}  // namespace muster::matching

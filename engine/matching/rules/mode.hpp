#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "buckets/bands.hpp"
#include "buckets/pool_table.hpp"
#include "matching/rules/catalog.hpp"
#include "matching/rules/formations.hpp"
#include "matching/rules/kind.hpp"
#include "matching/rules/shapes.hpp"
#include "matching/ticket/points.hpp"
#include "matching/ticket/ticket_record.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// A mode's rules, in the units that the engine works in. Immutable, so any thread may read it.
///
/// There are two searches. One *counts*: it knows a ticket by its rating, wait and size alone. The
/// other *drafts* tickets one by one under every rule. Tickets that need that lie on shelves.
class Mode {
 public:
  /// `rules` must be valid, and `catalog` must have adopted them.
  Mode(ModeRules rules, const Catalog& catalog);

  [[nodiscard]] const ModeRules& rules() const { return rules_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Roles& roles() const { return roles_; }
  /// That of the largest team.
  [[nodiscard]] std::size_t team_size() const { return layout_.largest_team(); }
  [[nodiscard]] std::size_t team_count() const { return team_count_; }
  [[nodiscard]] std::size_t seats() const { return seats_; }
  [[nodiscard]] std::size_t largest_party() const { return open_.most.size() - 1; }

  /// For counting. Empty in a mode that drafts all its tickets.
  [[nodiscard]] std::span<const Shape> shapes() const { return shapes_; }
  /// For drafting.
  [[nodiscard]] std::span<const Formation> formations() const { return formations_; }
  [[nodiscard]] std::span<const Formation> complete_formations() const {
    return formations().first(complete_formations_);
  }
  [[nodiscard]] std::span<const Formation> partial_formations() const {
    return formations().subspan(complete_formations_);
  }
  [[nodiscard]] const Formation& open_formation() const { return open_; }

  [[nodiscard]] bool drafts(const TicketRecord& ticket) const {
    return shapes_.empty() || ticket.has_avoid_lists || ticket.no_fill;
  }
  [[nodiscard]] Kind kind_of(const TicketRecord& ticket) const;

  [[nodiscard]] bool has_plugins() const {
    return rules_.plugins.policy != nullptr || !rules_.plugins.dimensions.empty();
  }
  [[nodiscard]] bool uses_ping() const { return rules_.base_ping.has_value(); }
  /// Only if it uses ping. It never falls as `wait` grows.
  [[nodiscard]] Latency ping_limit(Duration wait) const;
  /// The data centres within that limit for every player, or all if it does not use ping.
  [[nodiscard]] DatacenterSet reach_of(const TicketRecord& ticket, Duration wait) const;

  /// It never narrows as `wait` grows.
  [[nodiscard]] Points window(Duration wait) const {
    if (wait == Duration{}) return base_window_;
    const double growth =
        rules_.window_growth_per_second * std::chrono::duration<double>{wait}.count();
    return std::min(base_window_ + to_points(std::min(growth, from_points(unlimited))),
                    max_window_);
  }

  /// A band is never wider than the base window, so all of its tickets accept each other.
  [[nodiscard]] Points band_width() const { return band_width_; }

  /// Keys rise with ratings. Tickets that ignore windows have bands of their own, with odd keys.
  [[nodiscard]] buckets::BandKey band_of(Rating rating, bool ignores_window) const {
    const auto index = static_cast<buckets::BandKey>(rating - band_origin_) / band_width_;
    return 2 * index + (ignores_window ? 1 : 0);
  }
  [[nodiscard]] static bool is_unbound(buckets::BandKey key) { return key % 2 == 1; }
  [[nodiscard]] static bool ignores_window(const buckets::Band& band) {
    return is_unbound(band.key());
  }

  [[nodiscard]] Rating rating_of(const TicketRecord& ticket) const {
    const bool is_simple = ticket.party_size == 1 && rules_.streak_shift == 0;
    return is_simple ? ticket.player_ratings().front() : party_rating(ticket);
  }
  [[nodiscard]] bool allows_spread_of(const TicketRecord& ticket) const {
    if (party_max_spread_ == unlimited) return true;
    const auto [lowest, highest] = std::ranges::minmax(ticket.player_ratings());
    return Points{highest} - lowest <= party_max_spread_;
  }

  /// Two tickets may meet only if their keys are equal. Keys sort by mode first.
  void write_pool_key(const TicketRecord& ticket, buckets::PoolKey& key) const {
    const bool apart = rules_.full_party_only_vs_full_party && ticket.party_size == team_size();
    key.number =
        4 * static_cast<std::uint32_t>(ticket.mode) + (ticket.ranked ? 2 : 0) + (apart ? 1 : 0);
    key.text.clear();
    if (!rules_.same.empty()) append_attributes(ticket, key.text);
  }
  [[nodiscard]] static ModeId id_of(const buckets::Pool& pool) {
    return static_cast<ModeId>(pool.key.number / 4);
  }
  /// The pool from which a running match with this ticket is filled up: never that of full parties.
  void write_backfill_key(const TicketRecord& ticket, buckets::PoolKey& key) const {
    write_pool_key(ticket, key);
    key.number &= ~1U;
  }

 private:
  void append_attributes(const TicketRecord& ticket, std::string& text) const;
  [[nodiscard]] Rating shifted_rating(const TicketRecord& ticket, std::size_t player) const;
  [[nodiscard]] Rating party_rating(const TicketRecord& ticket) const;

  ModeRules rules_;
  Layout layout_;
  Roles roles_;
  std::size_t team_count_;
  std::size_t seats_;
  std::vector<Shape> shapes_;
  Formation open_;
  std::vector<Formation> formations_;
  std::size_t complete_formations_;
  Points base_window_;
  Points max_window_;
  Points party_max_spread_;
  buckets::BandKey band_width_;
  Points band_origin_;  // A multiple of the width, at or below every rating.
};

}  // namespace muster::matching

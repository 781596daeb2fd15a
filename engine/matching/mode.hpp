#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "buckets/bands.hpp"
#include "buckets/pool_table.hpp"
#include "matching/points.hpp"
#include "matching/shapes.hpp"
#include "matching/ticket_record.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// A mode's rules, in the units that the engine works in. Immutable, so any thread may read it.
class Mode {
 public:
  /// `rules` must be valid.
  explicit Mode(ModeRules rules);

  [[nodiscard]] const ModeRules& rules() const { return rules_; }
  [[nodiscard]] std::size_t team_size() const { return static_cast<std::size_t>(rules_.team_size); }
  [[nodiscard]] std::size_t team_count() const {
    return static_cast<std::size_t>(rules_.team_count);
  }
  [[nodiscard]] std::size_t seats() const { return team_size() * team_count(); }
  [[nodiscard]] std::span<const Shape> shapes() const { return shapes_; }
  [[nodiscard]] std::size_t largest_party() const { return shapes_.front().most.size() - 1; }

  /// It never narrows as `wait` grows.
  [[nodiscard]] Points window(Duration wait) const;

  /// A band is never wider than the base window, so all of its tickets accept each other.
  [[nodiscard]] Points band_width() const { return band_width_; }

  /// Keys rise with ratings. Tickets that ignore windows have bands of their own, with odd keys.
  [[nodiscard]] buckets::BandKey band_of(Rating rating, bool ignores_window) const {
    const auto index = static_cast<buckets::BandKey>(rating - band_origin_) / band_width_;
    return 2 * index + (ignores_window ? 1 : 0);
  }
  [[nodiscard]] static bool ignores_window(const buckets::Band& band) {
    return band.key() % 2 == 1;
  }

  [[nodiscard]] Rating rating_of(const TicketRecord& ticket) const {
    return ticket.party_size == 1 ? ticket.player_ratings().front() : party_rating(ticket);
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
  [[nodiscard]] static std::size_t index_of(const buckets::Pool& pool) {
    return pool.key.number / 4;
  }

 private:
  void append_attributes(const TicketRecord& ticket, std::string& text) const;
  [[nodiscard]] Rating party_rating(const TicketRecord& ticket) const;

  ModeRules rules_;
  std::vector<Shape> shapes_;
  Points base_window_;
  Points max_window_;
  Points party_max_spread_;
  buckets::BandKey band_width_;
  Points band_origin_;  // A multiple of the width, at or below every rating.
};

}  // namespace muster::matching

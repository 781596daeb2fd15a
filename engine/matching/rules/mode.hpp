#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "buckets/bands.hpp"
#include "buckets/pool_table.hpp"
#include "matching/rules/avoid_lists.hpp"
#include "matching/rules/bounds.hpp"
#include "matching/rules/catalog.hpp"
#include "matching/rules/formations.hpp"
#include "matching/rules/headcounts.hpp"
#include "matching/rules/party_rating.hpp"
#include "matching/rules/roles.hpp"
#include "matching/rules/rule_set.hpp"
#include "matching/rules/same_attributes.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// A mode's rules, compiled. Immutable, so any thread may read it.
class Mode {
 public:
  /// `rules` must be valid, and `catalog` must have adopted them.
  Mode(ModeRules rules, const Catalog& catalog);

  /// The same mode without the rule that explanations call `name`. "roles" waives the choice of
  /// factions too. It can search this one's pools.
  [[nodiscard]] Mode without(std::string_view name) const;

  [[nodiscard]] const ModeRules& rules() const { return rules_; }
  [[nodiscard]] const RuleSet& group_rules() const { return group_rules_; }
  [[nodiscard]] const RatingWindow& window() const { return group_rules_.window; }
  [[nodiscard]] const std::optional<PingLimit>& ping() const { return group_rules_.ping; }
  [[nodiscard]] const AvoidLists& avoid_lists() const { return avoid_lists_; }
  [[nodiscard]] const SameAttributes& same() const { return same_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Roles& roles() const { return roles_; }
  [[nodiscard]] const Formations& formations() const { return formations_; }
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }
  [[nodiscard]] const Headcounts& headcounts() const { return headcounts_; }
  [[nodiscard]] bool has_plugins() const {
    const auto& [dimensions, policy, team_rules] = rules_.plugins;
    return policy != nullptr || !dimensions.empty() || !team_rules.empty();
  }
  /// Whether a `BoundCheck` has anything to check, or else to weigh.
  [[nodiscard]] bool has_bounds() const {
    return !bounds_.required().empty() || !rules_.plugins.team_rules.empty();
  }
  [[nodiscard]] bool has_preferences() const { return !bounds_.preferences().empty(); }
  [[nodiscard]] bool is_patient() const { return rules_.strategy == Strategy::patient; }
  /// In a patient mode, the wait after which a ticket takes any valid match.
  [[nodiscard]] Duration patience() const;
  /// Whether a rule treats factions of the same size differently.
  [[nodiscard]] bool tells_factions_apart() const;

  /// That of the largest team.
  [[nodiscard]] std::size_t team_size() const { return layout_.largest_team(); }
  [[nodiscard]] std::size_t team_count() const { return team_count_; }
  [[nodiscard]] std::size_t seats() const { return seats_; }
  [[nodiscard]] bool is_large() const { return seats_ > most_seats_with_a_table; }

  // What the rules make of one ticket.

  /// Why it could never play in this mode. `same` is asked apart, as stored tickets are exempt.
  [[nodiscard]] std::optional<Objection> objection_to(const TicketRecord& ticket) const;
  /// A quick test, which spares most tickets of most modes the one above.
  [[nodiscard]] bool may_object_to(const TicketRecord& ticket) const {
    return !accepts_any_party_ || ticket.party_size > team_size() || ticket.no_fill ||
           ticket.ignores_window || ticket.has_rating_range;
  }
  /// As `objection_to`, for what `compile` needs. That is all that a running match's tickets need.
  [[nodiscard]] std::optional<Objection> objection_to_values(const TicketRecord& ticket) const;
  /// Whether it is stored with compiled values.
  [[nodiscard]] bool compiles(const TicketRecord& ticket) const {
    return compiles_all_ || ticket.has_rating_range;
  }
  /// There must be no objection to it.
  void compile(const TicketRecord& ticket, CompiledValues& values) const;

  [[nodiscard]] Rating rating_of(const TicketRecord& ticket) const {
    const bool is_simple = ticket.party_size == 1 && rules_.streak_shift == 0;
    return is_simple ? ticket.player_ratings().front() : party_rating(rules_, ticket);
  }

  /// Whether its rating, wait, size and avoid lists are all that matters. The plain tickets of a
  /// band can be matched without a search, and nobody reads their records but for those lists.
  [[nodiscard]] bool is_plain(const TicketRecord& ticket) const {
    return has_plain_rules_ && !ticket.no_fill && !ticket.has_rating_range && !ticket.has_variants;
  }
  /// The record must be followed by its values.
  [[nodiscard]] Kind kind_of(const TicketRecord& ticket) const;

  /// The key of the kind that it has here, if it was queued before some rule was waived.
  [[nodiscard]] buckets::KeyedQueue::Key as_heeded(buckets::KeyedQueue::Key queued) const {
    return has_waived_ ? without_waived(Kind::of(queued)).key() : queued;
  }
  /// Completes the terms of a ticket that is not plain. They must have what its queue knows.
  void read(TicketTerms& ticket, std::pmr::memory_resource& memory) const;

  // Where a ticket waits.

  /// A band is never wider than the base window, so all of its tickets are near enough.
  [[nodiscard]] Points band_width() const { return band_width_; }

  /// Keys rise with ratings. Tickets that ignore windows have bands of their own, with odd keys.
  [[nodiscard]] buckets::BandKey band_of(Rating rating, bool ignores_window) const {
    const auto index = static_cast<buckets::BandKey>(rating - band_origin_) / band_width_;
    return 2 * index + (ignores_window ? 1 : 0);
  }
  /// The lowest rating that the band can hold.
  [[nodiscard]] Points floor_of(buckets::BandKey key) const {
    return band_origin_ + key / 2 * band_width();
  }
  [[nodiscard]] static bool ignores_window(const buckets::Band& band) {
    return band.key() % 2 == 1;
  }

  /// Two tickets may meet only if their keys are equal. Keys sort by mode first.
  void write_pool_key(const TicketRecord& ticket, buckets::PoolKey& key) const {
    key.number = pool_number(ticket);
    key.text.clear();
    if (!same_.empty()) same_.append_to_pool_key(ticket, key.text);
  }
  [[nodiscard]] std::uint32_t pool_number(const TicketRecord& ticket) const {
    return 4 * static_cast<std::uint32_t>(ticket.mode) + (ticket.ranked ? 2 : 0) +
           (is_kept_apart(ticket) ? 1 : 0);
  }
  [[nodiscard]] bool is_kept_apart(const TicketRecord& ticket) const {
    return rules_.full_party_only_vs_full_party && ticket.party_size == team_size();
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
  [[nodiscard]] Kind kind_as_asked(const TicketRecord& ticket) const;
  [[nodiscard]] Kind without_waived(Kind kind) const;
  [[nodiscard]] FactionSet factions_barred_to(const TicketRecord& ticket,
                                              const CompiledValues& values) const;

  ModeRules rules_;
  RuleSet group_rules_;
  AvoidLists avoid_lists_;
  SameAttributes same_;
  Layout layout_;
  Roles roles_;
  Formations formations_;
  Bounds bounds_;
  Headcounts headcounts_;
  std::size_t team_count_;
  std::size_t seats_;
  bool has_plain_rules_;
  bool compiles_all_;
  bool accepts_any_party_;
  bool can_bar_;  // Not if a plug-in may change its mind, or what bars a ticket may be waived.
  bool has_waived_ = false;
  buckets::BandKey band_width_;
  Points band_origin_;  // A multiple of the width, at or below every rating.
};

}  // namespace muster::matching

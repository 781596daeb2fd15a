#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "matching/rules/demands.hpp"
#include "matching/rules/layout.hpp"
#include "matching/rules/rule.hpp"
#include "matching/ticket/record_strings.hpp"
#include "muster/rules.hpp"

namespace muster::matching {

/// A ticket never shares a match with a player whom it blocks, and for a while does not face its
/// recent opponents. Either side's list is enough. This is a rule about pairs, which counting
/// cannot settle: a search tests it on the group that counting proposes.
class AvoidLists {
 public:
  enum class List : std::uint8_t { blocked, recent, demands };
  static constexpr std::array all_lists{List::blocked, List::recent, List::demands};

  explicit AvoidLists(const ModeRules& rules)
      : demands_{rules}, recent_time_{rules.recent_opponent_time} {}

  [[nodiscard]] static std::string_view name(List list) {
    if (list == List::demands) return Demands::name();
    return list == List::blocked ? "block" : "recent";
  }
  [[nodiscard]] static std::string relaxation(List list) {
    return list == List::demands ? "as a demand relaxes" : "when recent opponents may meet again";
  }
  [[nodiscard]] const Demands& demands() const { return demands_; }

  /// Whether `ticket` could be the ally of one that `list` keeps it from, who has so many free
  /// seats in their team.
  [[nodiscard]] static bool allows_allies(List list, const Layout& layout,
                                          const TicketTerms& ticket, std::size_t free_seats) {
    return list == List::recent &&
           (ticket.kind.seats <= free_seats || layout.factions() < layout.teams().size());
  }

  /// How long a ticket keeps to its `recent` list.
  [[nodiscard]] Duration recent_time() const { return recent_time_; }

  void read(TicketTerms& ticket) const {
    if (ticket.values != nullptr) demands_.read(ticket);
    if (!ticket.record->has_avoid_lists) return;
    const AvoidedPlayers lists = avoid_lists_of(*ticket.record);
    ticket.blocks = heeds_blocks_ && !lists.blocked.empty();
    ticket.avoids_recent = ticket.wait < recent_time_ && !lists.recent.empty();
  }

  void waive(List list) {
    if (list == List::blocked) heeds_blocks_ = false;
    if (list == List::recent) recent_time_ = Duration::min();
    if (list == List::demands) demands_.waive();
  }

 private:
  Demands demands_;
  Duration recent_time_;
  bool heeds_blocks_ = true;
};

/// A set of a few players that errs towards "yes". Nearly no list names anybody in its match, and
/// this says so in a fraction of an exact test's time.
class PlayerBloomFilter {
 public:
  /// The first call allocates, so it must come before any `add`.
  void clear() {
    if (++mark_ == 0) marks_.assign(places, mark_++);
  }
  void add(std::span<const PlayerId> players) {
    Mark* const marks = marks_.data();
    for (const Mark mark = mark_; const PlayerId player : players) marks[place_of(player)] = mark;
  }
  [[nodiscard]] bool may_have_any(std::span<const PlayerId> players) const {
    bool may_have = false;
    for (const PlayerId player : players) may_have |= marks_[place_of(player)] == mark_;
    return may_have;
  }

 private:
  using Mark = std::uint8_t;
  static constexpr std::size_t places = 16384;

  static std::size_t place_of(PlayerId player) {
    return static_cast<std::uint64_t>(player) * 0x9E37'79B9'7F4A'7C15U >> 50U;
  }

  std::vector<Mark> marks_;  // By hash. Only `mark_` counts.
  Mark mark_ = UINT8_MAX;
};

/// A quick test of tickets that were put together without a look at their lists.
class AvoidFilter {
 public:
  /// Whether a list of one names a player of another, whatever their teams.
  [[nodiscard]] bool any_names_another(const AvoidLists& rule,
                                       std::span<const TicketRecord* const> tickets, Time now);

 private:
  PlayerBloomFilter filter_;
};

/// The players and the lists of some tickets, its members, in a hash table. Testing one more ticket
/// takes a look-up for each of its players and listed names, however many members there are. It
/// grows and shrinks like a stack. Only demands, where there are any, are tested member by member.
class AvoidIndex {
 public:
  using List = AvoidLists::List;

  [[nodiscard]] static bool matters_to(const TicketTerms& ticket) {
    return ticket.blocks || ticket.avoids_recent || ticket.has_demands || blocks_itself(ticket);
  }

  /// A quick test, which needs no members. False only if no list keeps two of the tickets apart.
  template <class Holders>
  [[nodiscard]] bool may_conflict(const Holders& holders) {
    if (std::ranges::none_of(holders, [](const auto& each) { return matters_to(*each.ticket); }))
      return false;
    filter_.clear();
    for (const auto& each : holders) filter_.add(each.ticket->record->players());
    return std::ranges::any_of(holders, [this](const auto& each) {
      const TicketTerms& ticket = *each.ticket;
      return ticket.has_demands || blocks_itself(ticket) ||
             filter_.may_have_any(avoid_lists_of(*ticket.record).both());
    });
  }

  /// It is fastest if it will hold at most `members`.
  void clear(const AvoidLists& rule, std::size_t members);
  void push(const TicketTerms& ticket);
  /// For members who have not yet been held against each other: see `for_each_named`.
  void push_players(const TicketTerms& ticket);
  void pop();

  /// Calls `visit(member, list)` for each member that a list keeps from `ticket`, while that
  /// returns true. Members are numbered from 0.
  template <class Visit>
  bool for_each_conflict(const TicketTerms& ticket, const Visit& visit) const {
    for (const PlayerId player : ticket.record->players()) {
      const auto names_it = [&](const Name& name) {
        return !name.list || visit(name.member, *name.list);
      };
      if (!for_each_equal(player, names_it)) return false;
    }
    for (const std::uint16_t member : demanding_) {
      if (!demands_->accepts(*members_[member], ticket) && !visit(member, List::demands))
        return false;
    }
    return for_each_named(ticket, visit);
  }

  /// The same for the ticket's own lists alone.
  template <class Visit>
  bool for_each_named(const TicketTerms& ticket, const Visit& visit) const {
    for (std::size_t member = 0; ticket.has_demands && member < members_.size(); ++member) {
      if (!demands_->accepts(ticket, *members_[member]) && !visit(member, List::demands))
        return false;
    }
    return for_each_listed(ticket, [&](PlayerId player, List list) {
      return for_each_equal(
          player, [&](const Name& name) { return name.list || visit(name.member, list); });
    });
  }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  struct Name {
    PlayerId player;
    std::uint32_t next;  // In its bucket.
    std::uint16_t member;
    std::optional<List> list;  // Empty if it is the member's own player.
  };

  /// Its players may also be in a waiting ticket, or in another variant of this one.
  [[nodiscard]] static bool blocks_itself(const TicketTerms& ticket) {
    return ticket.is_playing || ticket.is_variant;
  }
  template <class Visit>
  static bool for_each_listed(const TicketTerms& ticket, const Visit& visit) {
    const auto all_of = [&](std::span<const PlayerId> players, List list) {
      return std::ranges::all_of(players, [&](PlayerId player) { return visit(player, list); });
    };
    return (!ticket.blocks || all_of(ticket.record->blocked(), List::blocked)) &&
           (!blocks_itself(ticket) || all_of(ticket.record->players(), List::blocked)) &&
           (!ticket.avoids_recent || all_of(ticket.record->recent(), List::recent));
  }

  template <class Visit>
  bool for_each_equal(PlayerId player, const Visit& visit) const {
    for (std::uint32_t at = buckets_[bucket_of(player)]; at != none; at = names_[at].next) {
      if (names_[at].player == player && !visit(names_[at])) return false;
    }
    return true;
  }

  [[nodiscard]] std::size_t bucket_of(PlayerId player) const {
    return static_cast<std::uint64_t>(player) * 0x9E37'79B9'7F4A'7C15U >> shift_;
  }
  void insert(PlayerId player, std::optional<List> list);
  void rehash(std::size_t buckets);

  PlayerBloomFilter filter_;
  std::vector<std::uint32_t> buckets_;  // The last name of each.
  std::vector<Name> names_;
  unsigned shift_ = 0;
  const Demands* demands_ = nullptr;
  std::vector<const TicketTerms*> members_;
  std::vector<std::uint16_t> demanding_;
};

}  // namespace muster::matching

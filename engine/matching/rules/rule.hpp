#pragma once

#include <concepts>
#include <span>
#include <string>
#include <string_view>

#include "buckets/hash_index.hpp"
#include "buckets/queue.hpp"
#include "matching/rules/catalog.hpp"
#include "matching/rules/compiled_values.hpp"
#include "matching/rules/kind.hpp"
#include "matching/rules/relaxing_limit.hpp"
#include "matching/ticket/ticket_record.hpp"
#include "muster/result.hpp"

namespace muster::matching {

/// What a ticket is, and what it accepts, at one time. Each rule fills in its own fields. Those
/// that a search tests on every candidate come first.
struct TicketTerms {
  DatacenterSet datacenters = all_datacenters;
  Rating rating = 0;
  Rating window = 0;  ///< How far from `rating` the others of its match may be.
  Kind kind{};
  bool ignores_window = false;
  bool avoids_recent : 1 = false;
  bool blocks : 1 = false;
  bool has_demands : 1 = false;
  bool is_variant : 1 = false;
  bool is_playing : 1 = false;  ///< It is in a running match that has offered seats.
  Duration wait{};
  /// A copy of the record's compiled values. Copies lie together, and records all over the store.
  const std::uint64_t* values = nullptr;

  const TicketRecord* record = nullptr;
  const RoleSet* party_roles = nullptr;  ///< Null for a solo, and in a mode without roles.
  buckets::Seniority seniority{};
  buckets::Slot slot = buckets::no_slot;

  /// It only keeps seats free for some party of its kind, and no rule binds it.
  [[nodiscard]] bool is_placeholder() const { return slot == buckets::no_slot && !is_playing; }
  /// As `rating`, but in a running match not the mean of all.
  [[nodiscard]] Rating own_rating() const {
    return is_playing ? CompiledHead::of(values).own_rating : rating;
  }
  /// What each player accepts. Only in a mode with roles.
  [[nodiscard]] std::span<const RoleSet> roles() const {
    return {party_roles != nullptr ? party_roles : &kind.roles, kind.players};
  }
};

/// Equal for tickets that counting cannot tell apart: of one kind, whose players accept the same
/// roles in any order. It is a 64-bit hash.
[[nodiscard]] inline std::uint64_t signature_of(const TicketTerms& ticket) {
  std::uint64_t signature = ticket.kind.key();
  if (ticket.party_roles == nullptr) return signature;
  for (const std::uint64_t roles : ticket.roles())
    signature += std::uint64_t{buckets::hash_key(roles)} << 32U | buckets::hash_key(~roles);
  return signature;
}

using Group = std::span<const TicketTerms* const>;

/// A ticket and its team.
struct Seat {
  const TicketTerms* ticket = nullptr;
  std::size_t team = 0;

  bool operator==(const Seat&) const = default;
};

/// Why a ticket may not wait.
struct Objection {
  Code code{};
  std::string reason;
};

/// A rule about who may share a match, whatever their teams. Its `State` sums up what a group of
/// tickets asks of one more.
///
/// Invariants, on which the search and the scheduler rely:
/// 1. A group keeps the rule exactly if, in any order, each ticket is admitted and then added.
/// 2. A rule only relaxes as tickets wait. So a search at a later time tells how long a "no" holds.
/// 3. `split(state, group, emit)` is given tickets that `state` admits one by one but not
///    together. It emits narrower states, best first. Every group that keeps the rule under `state`
///    keeps it under one of those, and no chain of splits is endless.
///
/// A rule may also have `objection_to(record)`, `compile(record, values)` for what is too slow to
/// read in every tick, and `read(terms)`.
template <class Rule>
concept GroupRule = requires(const Rule rule, typename Rule::State state, TicketTerms ticket) {
  { rule.admits(state, ticket) } -> std::same_as<bool>;
  rule.add(state, ticket);
  rule.split(state, Group{}, ticket, [](const typename Rule::State&) {});
  { Rule::splits_by_range } -> std::convertible_to<bool>;
  /// Its name in an explanation, and the end of "matches in 12 s ...".
  { rule.name() } -> std::convertible_to<std::string_view>;
  { rule.relaxation() } -> std::convertible_to<std::string>;
};

}  // namespace muster::matching

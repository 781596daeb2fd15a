#include "matching/draft/card.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>

#include "buckets/hash_index.hpp"
#include "matching/ticket/item_list.hpp"

namespace muster::matching {
namespace {

std::uint64_t bits_of(std::span<const PlayerId> players) {
  std::uint64_t bits = 0;
  for (const PlayerId player : players) {
    bits |= std::uint64_t{1} << buckets::hash_key(static_cast<std::uint64_t>(player)) % 64;
    if (~bits == 0) break;
  }
  return bits;
}

bool lists(std::string_view list, std::string_view wanted) {
  bool found = false;
  for_each_item(list, [&](std::string_view item) { found = found || item == wanted; });
  return found;
}

}  // namespace

template <class Value>
std::span<Value> Dealer::make(std::size_t count) {
  static_assert(std::is_trivially_destructible_v<Value>);
  Value* const values = std::pmr::polymorphic_allocator<Value>{&memory_}.allocate(count);
  std::uninitialized_default_construct_n(values, count);
  return {values, count};
}

void Dealer::start(const Mode& mode, Time now, Duration longest_wait, DatacenterSet open) {
  memory_.release();
  mode_ = &mode;
  now_ = now;
  widest_window_ = mode.window(longest_wait);
  open_ = mode.uses_ping() ? open : all_datacenters;
  dealt_ = 0;
}

Card& Dealer::deal(const TicketRecord& record, Kind kind) {
  const ModeRules& rules = mode_->rules();
  Card& card = make<Card>(1).front();
  card.record = &record;
  card.number = dealt_++;
  card.seniority = record.seniority();
  card.wait = now_ - record.queued_at;
  card.kind = kind;
  card.rating = record.rating;
  card.ignores_window = record.ignores_window;
  card.reach = rules.window_rule == WindowRule::mutual ? mode_->window(card.wait) : widest_window_;
  card.datacenters = mode_->reach_of(record, card.wait) & open_;

  card.player_bits = bits_of(record.players());
  if (record.has_avoid_lists) {
    card.blocked = record.blocked();
    card.blocked_bits = bits_of(card.blocked);
    if (card.wait < rules.recent_opponent_time) card.recent_bits = bits_of(record.recent());
  }

  const std::span<RoleSet> roles = make<RoleSet>(record.party_size);
  for (std::size_t player = 0; player < roles.size(); ++player) {
    roles[player] = mode_->roles().accepted(record.roles_of(player));
  }
  card.roles = roles;

  if (rules.dimensions.empty()) return card;
  const std::span<Trait> traits = make<Trait>(rules.dimensions.size());
  std::ranges::transform(rules.dimensions, traits.begin(),
                         [&](const DimensionRule& rule) { return trait_of(card, rule); });
  card.traits = traits.data();
  return card;
}

const Card& Dealer::deal_playing(const TicketRecord& record) {
  Kind kind = mode_->kind_of(record);
  kind.factions = mode_->layout().any();
  Card& card = deal(record, kind);
  card.is_playing = true;
  card.datacenters = all_datacenters;
  // So that `either_blocks` sees a waiting ticket of somebody who is already in the match.
  card.blocked_bits |= card.player_bits;
  return card;
}

Trait Dealer::trait_of(const Card& card, const DimensionRule& rule) {
  Trait trait{.insists = !rule.relax_after || card.wait < *rule.relax_after};
  switch (rule.kind) {
    case DimensionRule::Kind::equal:
      trait.text = card.record->attribute(rule.attribute, 0);
      break;
    case DimensionRule::Kind::solos_apart:
      trait.text = card.kind.players == 1 ? "solo" : "party";
      break;
    case DimensionRule::Kind::shared_item:
      find_common_items(*card.record, rule.attribute, trait);
      break;
    case DimensionRule::Kind::distance:
      trait.number = mean_of(*card.record, rule.attribute).value_or(0);
      trait.distance =
          rule.within + rule.growth_per_second * std::chrono::duration<double>{card.wait}.count();
      break;
  }
  return trait;
}

void Dealer::find_common_items(const TicketRecord& record, std::string_view attribute,
                               Trait& trait) {
  std::span<std::string_view> items;
  trait.is_any = true;
  for (std::size_t player = 0; player < record.party_size; ++player) {
    const std::string_view list = record.attribute(attribute, player);
    if (list.empty()) continue;
    if (std::exchange(trait.is_any, false)) {
      items = make<std::string_view>(1 + static_cast<std::size_t>(std::ranges::count(list, '|')));
      auto end = items.begin();
      for_each_item(list, [&](std::string_view item) { *end++ = item; });
      items = {items.begin(), end};
    }
    const auto lacks = [&](std::string_view item) { return !lists(list, item); };
    items = {items.begin(), std::ranges::remove_if(items, lacks).begin()};
  }
  trait.items = items;
}

std::optional<double> mean_of(const TicketRecord& record, std::string_view attribute) {
  double mean = 0;
  for (std::size_t player = 0; player < record.party_size; ++player) {
    const std::string_view text = record.attribute(attribute, player);
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number))
      return std::nullopt;
    mean += number / record.party_size;
  }
  return mean;
}

}  // namespace muster::matching

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <string_view>

#include "buckets/queue.hpp"
#include "matching/rules/mode.hpp"

namespace muster::matching {

struct Lane;

/// A ticket's value in one built-in dimension, at one time.
struct Trait {
  std::string_view text{};
  /// The items that all its players share. With none, `is_any` tells whether any item will do.
  std::span<const std::string_view> items{};
  double number = 0;
  double distance = 0;  ///< How far from `number` it looks.
  bool is_any = false;
  bool insists = true;
};

/// A ticket as a draft sees it at one time. What is tested for every pair comes first.
struct Card {
  Card* next = nullptr;  ///< In its lane. After the card has left, this still leads back into it.
  DatacenterSet datacenters = all_datacenters;
  Points rating = 0;
  /// How far from it the others of a match may be: its window under the mutual rule, and otherwise
  /// the widest window that is about.
  Points reach = 0;
  // One-word Bloom filters. Where they do not meet, no list has to be read.
  std::uint64_t player_bits = 0;
  std::uint64_t blocked_bits = 0;
  std::uint64_t recent_bits = 0;
  Kind kind{};
  bool ignores_window = false;
  bool has_left = false;
  bool is_playing = false;  ///< In a running match, and so on no table.

  buckets::Seniority seniority{};
  Duration wait{};
  std::span<const RoleSet> roles{};  ///< What each player accepts.
  std::span<const PlayerId> blocked{};
  const Trait* traits = nullptr;  ///< One for each of the mode's dimensions.
  const TicketRecord* record = nullptr;

  // Its place on a table.
  Card* previous = nullptr;
  Lane* lane = nullptr;
  const buckets::Entry* entry = nullptr;
  std::size_t number = 0;
};

/// Makes the cards of one mode, as they are at one time.
class Dealer {
 public:
  /// Destroys all earlier cards. `longest_wait` is that of the oldest ticket to come, or more.
  void start(const Mode& mode, Time now, Duration longest_wait, DatacenterSet open);

  /// The record must have been admitted to the mode, and must outlive the card.
  [[nodiscard]] Card& deal(const TicketRecord& record, Kind kind);
  /// For a party in a running match, whose pings no longer matter.
  [[nodiscard]] const Card& deal_playing(const TicketRecord& record);
  [[nodiscard]] std::size_t dealt() const { return dealt_; }

 private:
  template <class Value>
  [[nodiscard]] std::span<Value> make(std::size_t count);
  [[nodiscard]] Trait trait_of(const Card& card, const DimensionRule& rule);
  void find_common_items(const TicketRecord& record, std::string_view attribute, Trait& trait);

  const Mode* mode_ = nullptr;
  Time now_;
  Points widest_window_ = 0;
  DatacenterSet open_ = 0;
  std::size_t dealt_ = 0;
  std::pmr::monotonic_buffer_resource memory_{std::size_t{16} << 10U,
                                              std::pmr::new_delete_resource()};
};

/// The mean of the players' numbers in `attribute`, unless one of them has none.
[[nodiscard]] std::optional<double> mean_of(const TicketRecord& record, std::string_view attribute);

}  // namespace muster::matching

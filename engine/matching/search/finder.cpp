#include "matching/search/finder.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace muster::matching {
namespace {

constexpr Points no_match = unlimited + 1;

Points rating_of(const Contender* contender) {
  return contender->party.rating;
}

Points ceiling_of(const Contender& contender) {
  return contender.party.rating + contender.reach;
}

}  // namespace

bool Finder::find(const Board& board, const Query& query, const Contender& anchor) {
  board_ = &board;
  query_ = &query;
  anchor_ = &anchor;
  spread_ = no_match;
  gave_up_ = false;
  allowed_ = query.scope.retreats;
  packer_.allow(query.scope.retreats);
  if (hands_.size() < board.lanes().size()) hands_.resize(board.lanes().size());

  sweep(anchor.party.rating);
  // Under the mutual rule, every match has a lowest ticket, from which that sweep finds it.
  const bool mutual = query.scope.mode->rules().window_rule == WindowRule::mutual;
  if (mutual && query.tries_every_anchor) return spread_ != no_match;

  if (roams(anchor)) {
    for (const Contender& lowest : board.contenders()) {
      if (!roams(lowest)) sweep(lowest.party.rating);
    }
  } else {
    for (const Board::Lane& lane : board.lanes()) sweep_from_below(lane);
  }
  return spread_ != no_match;
}

// Tries the contenders of `lane` below the anchor as the lower end, nearest first.
void Finder::sweep_from_below(const Board::Lane& lane) {
  const Points rating = anchor_->party.rating;
  Points swept = rating;
  // Past this many who accept everybody, a lower contender would add nothing.
  std::size_t wanted = query_->shape.most[lane.party_size];
  for (std::size_t position = board_->seek(lane, rating); wanted > 0 && position-- > lane.begin;) {
    const Contender& lowest = board_->contenders()[position];
    const Points distance = rating - lowest.party.rating;
    if (distance > std::min(anchor_->window, lane.reach) || distance >= spread_) return;
    if (!board_->is_free(position) || roams(lowest) || distance > lowest.reach) continue;
    if (std::exchange(swept, lowest.party.rating) != lowest.party.rating) sweep(swept);
    if (lowest.reach == unlimited) --wanted;
  }
}

// Each step holds one more contender, so a sweep is at most as long as the board.
void Finder::sweep(Points low) {
  const bool mutual = query_->scope.mode->rules().window_rule == WindowRule::mutual;
  const Points limit =
      std::min(mutual ? ceiling_of(*anchor_) : low + anchor_->window, low + spread_ - 1);
  Points high = roams(*anchor_) ? low : anchor_->party.rating;

  if (!query_->shape.is_open() && query_->roamers == Roamers::near &&
      query_->shape.most[anchor_->party.size] > 0 && take_nearest(low, limit))
    return;
  deal(low);
  while (players_ < players_to_try_ || !try_to_fill()) {
    Hand* const hand = next_hand(low, high, limit);
    if (hand == nullptr) {
      if (players_ < players_to_try_ && players_ > players_given_up_) try_to_fill();
      return;
    }
    const Contender& contender = board_->contenders()[hand->cursor++];
    hold(*hand, contender);
    high = std::max<Points>(high, contender.party.rating);
    if (high > ceiling_) drop_those_below(high);
  }
}

// What a sweep for a fixed shape comes to, unless it has to drop somebody: the first of each lane.
// False in that case.
bool Finder::take_nearest(Points low, Points limit) {
  const Shape& shape = query_->shape;
  const std::span<const Contender> contenders = board_->contenders();
  std::array<const Contender*, most_seats_with_a_table> taken{};
  std::array<std::uint8_t, most_seats_with_a_table + 1> next{};  // By size, a position in those.
  std::uint8_t count = 0;
  Points lowest = rating_of(anchor_);
  Points highest = lowest;
  Points ceiling = highest_rating;
  // Large parties are rare, so they end a hopeless sweep soonest.
  for (const Board::Lane& lane : board_->lanes() | std::views::reverse) {
    next[lane.party_size] = count;
    const std::size_t end = count + shape.most[lane.party_size];
    if (lane.party_size == anchor_->party.size) taken[count++] = anchor_;
    for (std::size_t at = count < end ? board_->seek(lane, low) : 0; count < end; ++at) {
      at = board_->next_free(at);
      if (at >= lane.end || rating_of(&contenders[at]) > std::min(limit, low + lane.reach))
        return true;
      const Contender& contender = contenders[at];
      if (contender.party.rating - contender.reach > low || is_anchor(contender)) continue;
      taken[count++] = &contender;
      lowest = std::min(lowest, rating_of(&contender));
      highest = std::max(highest, rating_of(&contender));
      ceiling = std::min(ceiling, ceiling_of(contender));
    }
  }
  if (highest > ceiling || count != shape.lineup.size()) return false;
  if (highest - lowest >= spread_) return true;
  spread_ = highest - lowest;
  members_.resize(count);
  for (std::size_t at = 0; at < count; ++at) members_[at] = taken[next[shape.lineup[at]]++];
  return true;
}

// Starts a sweep with the anchor, and with the roamers if they may play anywhere.
void Finder::deal(Points low) {
  counts_.assign(query_->shape.most.size(), 0);
  counts_[anchor_->party.size] = 1;
  players_ = anchor_->party.size;
  players_to_try_ = query_->scope.mode->seats();
  players_given_up_ = players_to_try_ - 1;
  ceiling_ = highest_rating;

  for (std::size_t index = 0; const Board::Lane& lane : board_->lanes()) {
    Hand& hand = hands_[index++];
    hand.lane = &lane;
    hand.cursor = board_->seek(lane, low);
    hand.room = query_->shape.most[lane.party_size] - counts_[lane.party_size];
    hand.held.clear();
    if (query_->roamers == Roamers::near) continue;
    for (std::size_t at = lane.roamers_begin; at < lane.roamers_end && hand.room > 0; ++at) {
      const std::size_t position = board_->roamers()[at];
      const Contender& roamer = board_->contenders()[position];
      if (board_->is_free(position) && !is_anchor(roamer)) hold(hand, roamer);
    }
  }
}

// The hand with room whose next contender is the lowest, with its cursor on that contender. A full
// hand is not advanced, so a sweep does not walk through a size that it has enough of.
Finder::Hand* Finder::next_hand(Points low, Points high, Points limit) {
  const std::span<const Contender> contenders = board_->contenders();
  Hand* lowest = nullptr;
  for (Hand& hand : hands()) {
    if (hand.room == 0) continue;
    const std::size_t end = hand.lane->end;
    const Points lane_limit = std::min(limit, low + hand.lane->reach);
    for (; hand.cursor < end; ++hand.cursor) {
      hand.cursor = board_->next_free(hand.cursor);
      if (hand.cursor >= end || contenders[hand.cursor].party.rating > lane_limit) {
        hand.cursor = end;
        break;
      }
      const Contender& next = contenders[hand.cursor];
      const bool covers = next.party.rating - next.reach <= low && ceiling_of(next) >= high;
      if (covers && !is_anchor(next) && !roams(next)) break;
    }
    if (hand.cursor == end) {
      if (!query_->shape.is_open()) return nullptr;  // A fixed shape needs every hand full.
    } else if (lowest == nullptr ||
               rating_of(&contenders[hand.cursor]) < rating_of(&contenders[lowest->cursor])) {
      lowest = &hand;
    }
  }
  return lowest;
}

void Finder::hold(Hand& hand, const Contender& contender) {
  hand.held.push_back(&contender);
  --hand.room;
  ++counts_[contender.party.size];
  players_ += contender.party.size;
  ceiling_ = std::min(ceiling_, ceiling_of(contender));
}

// The upper end only rises, so whoever it has passed is of no more use to this sweep.
void Finder::drop_those_below(Points high) {
  ceiling_ = highest_rating;
  for (Hand& hand : hands()) {
    const std::size_t dropped =
        std::erase_if(hand.held, [&](const Contender* held) { return ceiling_of(*held) < high; });
    hand.room += dropped;
    counts_[hand.lane->party_size] -= dropped;
    players_ -= dropped * hand.lane->party_size;
    for (const Contender* held : hand.held) ceiling_ = std::min(ceiling_, ceiling_of(*held));
  }
}

// True if those held make a match. It replaces the best so far if it is tighter.
bool Finder::try_to_fill() {
  const Mode& mode = *query_->scope.mode;
  const auto lineup = packer_.fill(mode, query_->shape, counts_, anchor_->party.size);
  if (lineup.empty()) {
    if (packer_.gave_up()) renew_ration();
    return false;
  }

  // The sweep is over, so counts_ can turn into where each size's next party is.
  for (Hand& hand : hands()) counts_[hand.lane->party_size] = 0;
  const Contender* unseated_anchor = anchor_;
  seated_.clear();
  for (const std::size_t size : lineup) {
    if (unseated_anchor != nullptr && size == anchor_->party.size) {
      seated_.push_back(std::exchange(unseated_anchor, nullptr));
      continue;
    }
    const auto has_size = [&](const Hand& hand) { return hand.lane->party_size == size; };
    seated_.push_back(std::ranges::find_if(hands_, has_size)->held[counts_[size]++]);
  }

  const auto [lowest, highest] = std::ranges::minmax(seated_, {}, rating_of);
  if (const Points spread = rating_of(highest) - rating_of(lowest); spread < spread_) {
    spread_ = spread;
    std::swap(members_, seated_);
  }
  return true;
}

// A packing that is hard with few parties can be easy with more. So the sweep goes on with a new
// ration, but tries again only with a quarter more players, and at its end.
void Finder::renew_ration() {
  gave_up_ = true;
  allowed_ += query_->scope.retreats;
  packer_.allow(query_->scope.retreats);
  players_given_up_ = players_;
  players_to_try_ = players_ + players_ / 4;
}

}  // namespace muster::matching

#include "matching/draft/shortlist.hpp"

#include <algorithm>

#include "matching/draft/plugin_calls.hpp"

namespace muster::matching {
namespace {

// Cards that a gathering may read and not take.
constexpr std::int64_t most_misses_in_a_lane = 512;
constexpr std::int64_t most_misses = 2048;

}  // namespace

void Shortlist::gather(Table& table, std::span<const Card* const> members,
                       const Formation& formation, DatacenterSet datacenters, Depth depth,
                       TeamSheet* running) {
  const Mode& mode = table.mode();
  table_ = &table;
  anchor_ = members.front();
  formation_ = &formation;
  running_ = running;
  depth_ = depth;
  steps_ = 0;
  cards_left_to_read_ = most_misses;
  is_trimmed_ = is_cut_short_ = false;
  finds_.clear();
  by_family_.assign(table.families(), 0);
  members_.start(mode, datacenters);
  supply_.start(mode);
  for (const Card* member : members) {
    members_.push(*member);
    supply_.add(*member);
  }

  read_rows();
  std::ranges::sort(finds_, {}, &Find::rank);
  cards_.assign(members.begin(), members.end());
  for (const Find& find : finds_) cards_.push_back(find.card);
  if (mode.has_plugins() && cards_.size() > most_candidates(mode)) {
    cards_.resize(most_candidates(mode));
    is_trimmed_ = true;
  }
}

void Shortlist::read_rows() {
  table_->visit_rows_around(*anchor_, [this](const Table::Row& row, Points gap,
                                             std::int64_t distance) {
    const std::size_t found_before = finds_.size();
    for (Lane& lane : row.lanes) {
      if (gap <= std::min(anchor_->reach, lane.reach) && !lane.queue->empty())
        read_lane(lane, distance);
    }
    ++steps_;
    const bool stops = cards_left_to_read_ <= 0 || (finds_.size() > found_before && has_enough());
    is_cut_short_ = is_cut_short_ || stops;
    return !stops;
  });
}

void Shortlist::read_lane(Lane& lane, std::int64_t distance) {
  if (formation_->most[lane.kind.seats] == 0 ||
      (running_ != nullptr && !running_->has_room_for(lane.kind)))
    return;
  const std::size_t usable = most_of(lane.kind);
  const std::size_t generous =
      std::clamp<std::size_t>(128 / table_->families(), Scope::small_pool_tickets, 64);
  const std::size_t most = depth_ == Depth::lean ? 2 * usable : std::max(3 * usable, generous);
  std::size_t& taken = by_family_[lane.family];
  const std::size_t enough = depth_ == Depth::lean ? std::min(most, taken + usable) : most;
  const bool by_age = !table_->mode().roles().empty();
  const std::int64_t nearness = (lane.flexibility << 32U) + distance;

  std::int64_t misses = 0;
  const Card* card = taken < enough ? table_->first(lane) : nullptr;
  for (; card != nullptr && misses < most_misses_in_a_lane; card = table_->after(*card)) {
    ++steps_;
    if (!may_join(*card)) {
      ++misses;
      continue;
    }
    const std::int64_t age =
        -(card->wait < Table::newcomers_wait && by_age ? Duration{} : card->wait).count();
    finds_.push_back({card,
                      {by_age ? age : nearness, by_age ? nearness : age,
                       static_cast<std::int64_t>(card->seniority.id)}});
    supply_.add(*card);
    if (++taken == enough) break;
  }
  is_trimmed_ = is_trimmed_ || taken >= enough;
  is_cut_short_ = is_cut_short_ || misses == most_misses_in_a_lane;
  cards_left_to_read_ -= misses;
}

bool Shortlist::may_join(const Card& card) {
  if (&card == anchor_ || !members_.admits(card)) return false;
  return running_ != nullptr ? running_->has_place_for(card)
                             : !must_face_again(table_->mode(), *anchor_, card);
}

// How many tickets of `kind` one match can use.
std::size_t Shortlist::most_of(Kind kind) const {
  const Mode& mode = table_->mode();
  const std::size_t most = formation_->most[kind.seats];
  if (kind.seats > 1) return most;
  const std::size_t in_factions = std::min(most, mode.layout().seats(kind.factions));
  return mode.roles().empty()
             ? in_factions
             : std::min(in_factions, mode.roles().seats(kind.roles) * mode.team_count());
}

bool Shortlist::has_enough() {
  if (depth_ == Depth::wide) return false;
  if (!table_->mode().roles().empty() && finds_.size() < Table::fair_choice) return false;
  return supply_.has_parties_for(*formation_) && supply_.most_seats() >= formation_->most_seats;
}

}  // namespace muster::matching

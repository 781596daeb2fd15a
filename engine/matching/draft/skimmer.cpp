#include "matching/draft/skimmer.hpp"

#include <algorithm>

namespace muster::matching {

bool Skimmer::skim(Table& table, const Card& anchor, const Formation& formation,
                   DatacenterSet datacenters) {
  const Mode& mode = table.mode();
  table_ = &table;
  anchor_ = &anchor;
  steps_ = 0;
  most_steps_ = 64 * static_cast<std::int64_t>(mode.seats());
  group_.start(mode, datacenters);
  sheet_.start(mode, formation);
  if (!seat(anchor)) return false;

  for (std::size_t size = formation.most.size(); --size > 0;) {
    wanted_ = formation.most[size] - (size == anchor.kind.seats ? 1 : 0);
    if (!is_done()) take_parties(size);
    if (wanted_ > 0 && !formation.is_open()) return false;
  }
  return group_.seats() == mode.seats() && group_.allows(formation, group_.longest_wait());
}

bool Skimmer::is_done() const {
  return wanted_ == 0 || steps_ > most_steps_ || group_.seats() == table_->mode().seats();
}

void Skimmer::take_parties(std::size_t size) {
  cursors_.clear();
  std::size_t choice = 0;
  const std::size_t enough = table_->mode().roles().empty() ? 1 : Table::fair_choice;
  table_->visit_rows_around(*anchor_,
                            [&](const Table::Row& row, Points gap, std::int64_t /*distance*/) {
                              if (gap > group_.reach_from(anchor_->rating)) return false;
                              choice += open_lanes(row, gap, size);
                              if (choice < enough) return ++steps_ <= most_steps_;
                              choice = 0;
                              take_from_cursors();
                              return !is_done();
                            });
  take_from_cursors();
}

// Returns how many tickets they have.
std::size_t Skimmer::open_lanes(const Table::Row& row, Points gap, std::size_t size) {
  std::size_t tickets = 0;
  for (Lane& lane : row.lanes) {
    if (lane.kind.seats != size || gap > lane.reach || lane.queue->empty() ||
        !sheet_.has_room_for(lane.kind))
      continue;
    const Card* const first = table_->first(lane);
    if (first == nullptr) continue;
    cursors_.push_back(cursor_at(first));
    tickets += lane.queue->size();
  }
  return tickets;
}

void Skimmer::take_from_cursors() {
  while (!cursors_.empty() && !is_done()) {
    Cursor& best = *std::ranges::min_element(cursors_, {}, &Cursor::rank);
    const Card* card = best.card;
    if (card != anchor_ && group_.admits(*card)) {
      if (seat(*card)) --wanted_;
      if (is_done()) return;
      card = sheet_.has_room_for(card->kind) ? table_->after(*card) : nullptr;
    }
    for (++steps_; card != nullptr && (card == anchor_ || !group_.admits(*card)); ++steps_) {
      card = steps_ < most_steps_ ? table_->after(*card) : nullptr;
    }
    best = card != nullptr ? cursor_at(card) : cursors_.back();
    if (card == nullptr) cursors_.pop_back();
  }
}

Skimmer::Cursor Skimmer::cursor_at(const Card* card) const {
  const bool is_newcomer = card->wait < Table::newcomers_wait && !table_->mode().roles().empty();
  return {card, is_newcomer ? (card->lane->flexibility << 56U) +
                                  static_cast<std::int64_t>(card->seniority.id)
                            : -card->wait.count()};
}

bool Skimmer::seat(const Card& card) {
  for (std::size_t team = 0; team < table_->mode().team_count(); ++team) {
    if (!sheet_.put(card, team)) continue;
    group_.push(card);
    return true;
  }
  return false;
}

}  // namespace muster::matching

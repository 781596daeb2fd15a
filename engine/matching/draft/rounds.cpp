#include "matching/draft/rounds.hpp"

#include <algorithm>

namespace muster::matching {
namespace {

constexpr std::size_t least_rows_in_a_sector = 10;
constexpr std::size_t most_sectors = 64;
constexpr std::int64_t least_patience_of_a_lane = 1024;
/// Tasks need all cards dealt beforehand, which on a larger table costs more than they save.
constexpr std::size_t most_tickets_in_parallel = 32768;
constexpr std::size_t least_proposals_in_parallel = 4;

}  // namespace

void Rounds::run(Table& table, const Pass& pass, Allowance& allowance, DraftList& matches) {
  cut(table, pass);
  while (!allowance.is_spent() && line_up()) {
    propose(table, pass, allowance.datacenters);
    const bool is_contested = active_.size() > 1;
    if (is_contested) bid(table);
    for (std::size_t number = 0; number < active_.size(); ++number) {
      Sector& sector = *active_[number];
      fault_.merge(sector.scout.fault());
      if (!sector.has_proposal) {
        retire(table, pass, sector);
      } else if (!is_contested || holds_claims(number)) {
        matches.add(table.mode(), sector.scout.proposal(), allowance.datacenters);
        for (const Seat& seat : sector.scout.proposal().seats) table.remove(*seat.card);
        if (pass.is_serial) allowance.spend(matches[matches.size() - 1].datacenter);
        sector.turns.succeeded();
      }
    }
  }
}

bool Rounds::would_match(Table& table, const Pass& pass, DatacenterSet open) {
  for (cut(table, pass); line_up();) {
    propose(table, pass, open);
    for (Sector* sector : active_) {
      if (sector->has_proposal) return true;
      retire(table, pass, *sector);
    }
  }
  return false;
}

std::size_t Rounds::gave_up_after() const {
  std::size_t most = 0;
  for (const auto& sector : std::span{sectors_}.first(sectors_in_use_)) {
    most = std::max(most, sector->turns.gave_up_after());
  }
  return most;
}

void Rounds::cut(Table& table, const Pass& pass) {
  const std::span<const Table::Row> rows = table.rows();
  sectors_in_use_ = pass.is_serial ? 1
                                   : std::clamp<std::size_t>(rows.size() / least_rows_in_a_sector,
                                                             1, most_sectors);
  while (sectors_.size() < sectors_in_use_) sectors_.push_back(std::make_unique<Sector>());
  is_parallel_ =
      sectors_in_use_ >= least_proposals_in_parallel && table.tickets() <= most_tickets_in_parallel;
  if (is_parallel_) table.deal_all();
  is_in_doubt_ = false;

  const std::int64_t patience =
      std::max(least_patience_of_a_lane, pass.patience / (std::ssize(table.lanes()) + 1));
  for (std::size_t number = 0, row = 0; number < sectors_in_use_; ++number) {
    Turns& turns = sectors_[number]->turns;
    turns.start(table, pass.least_wait, patience);
    for (; row < rows.size() * (number + 1) / sectors_in_use_; ++row) {
      for (Lane& lane : rows[row].lanes) {
        if (!pass.leads || pass.leads(lane.kind)) turns.add(lane);
      }
    }
  }
}

// False if no anchor is left.
bool Rounds::line_up() {
  active_.clear();
  for (const auto& sector : std::span{sectors_}.first(sectors_in_use_)) {
    sector->anchor = sector->turns.anchor();
    if (sector->anchor != nullptr) active_.push_back(sector.get());
  }
  std::ranges::sort(active_, {}, [](const Sector* sector) { return sector->anchor->seniority; });
  return !active_.empty();
}

void Rounds::propose(Table& table, const Pass& pass, DatacenterSet open) {
  const auto scout = [&](std::size_t number) {
    Sector& sector = *active_[number];
    sector.has_proposal = sector.scout.find(table, *sector.anchor, pass.formations, open);
  };
  if (is_parallel_ && active_.size() >= least_proposals_in_parallel)
    return tasks_.for_each(active_.size(), scout);
  for (std::size_t number = 0; number < active_.size(); ++number) scout(number);
}

// A round has so few bids that one thread makes them sooner than it could hand them out.
void Rounds::bid(Table& table) {
  claims_.grow(table.dealer().dealt());
  for (buckets::Claims::Candidate number = 0; number < active_.size(); ++number) {
    if (!active_[number]->has_proposal) continue;
    for (const Seat& seat : active_[number]->scout.proposal().seats) {
      claims_.bid(seat.card->number, number, std::less{});
    }
  }
}

// It also frees the words that the proposal holds, for the next round.
bool Rounds::holds_claims(std::size_t number) {
  bool holds_all = true;
  for (const Seat& seat : active_[number]->scout.proposal().seats) {
    const bool holds =
        claims_.holds(seat.card->number, static_cast<buckets::Claims::Candidate>(number));
    if (holds) claims_.release(seat.card->number);
    holds_all = holds_all && holds;
  }
  return holds_all;
}

// Tickets only leave during a tick, so an anchor that found nothing never will.
void Rounds::retire(Table& table, const Pass& pass, Sector& sector) {
  sector.turns.failed(sector.scout.steps_used());
  is_in_doubt_ = is_in_doubt_ || sector.scout.is_in_doubt() || sector.turns.gave_up_after() > 0;
  if (pass.is_last && pass.is_serial && !sector.scout.is_in_doubt())
    table.set_aside(*sector.anchor);
}

}  // namespace muster::matching

#include "matching/draft/rounds.hpp"

#include <algorithm>

namespace muster::matching {
namespace {

constexpr std::size_t least_rows_in_a_sector = 10;
constexpr std::size_t most_sectors = 64;
constexpr std::int64_t least_patience_of_a_lane = 1024;
/// Tasks need all cards dealt beforehand, which on a larger table with long lanes costs more than
/// they save.
constexpr std::size_t most_tickets_in_parallel = 32768;
constexpr std::size_t least_proposals_in_parallel = 4;

}  // namespace

void Rounds::run(Table& table, const Pass& pass, Allowance& allowance, DraftList& matches) {
  cut(table, pass);
  while (!allowance.is_spent() && propose(table, pass, allowance.datacenters)) {
    const bool is_contested = active_.size() > 1;
    if (is_contested) bid(table);
    for (std::size_t number = 0; number < active_.size(); ++number) {
      if (is_contested && !holds_claims(number)) continue;
      Sector& sector = *active_[number];
      matches.add(table.mode(), sector.scout.proposal(), allowance.datacenters);
      for (const Seat& seat : sector.scout.proposal().seats) table.remove(*seat.card);
      if (pass.is_serial) allowance.spend(matches[matches.size() - 1].datacenter);
      sector.turns.succeeded();
    }
  }
}

bool Rounds::would_match(Table& table, const Pass& pass, DatacenterSet open) {
  cut(table, pass);
  return propose(table, pass, open);
}

bool Rounds::is_in_doubt() const {
  const auto doubts = [](const auto& sector) {
    return sector->is_in_doubt || sector->turns.gave_up_after() > 0;
  };
  return std::ranges::any_of(std::span{sectors_}.first(sectors_in_use_), doubts);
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
  is_parallel_ = sectors_in_use_ >= least_proposals_in_parallel &&
                 table.tickets() <= std::max(most_tickets_in_parallel,
                                             2 * Lane::long_length * table.lanes().size());
  if (is_parallel_) table.deal_all();
  active_.clear();

  const std::int64_t patience =
      std::max(least_patience_of_a_lane, pass.patience / (std::ssize(table.lanes()) + 1));
  for (std::size_t number = 0, row = 0; number < sectors_in_use_; ++number) {
    Sector& sector = *active_.emplace_back(sectors_[number].get());
    sector.is_in_doubt = false;
    sector.scout.start_afresh();
    Turns& turns = sector.turns;
    turns.start(table, pass.least_wait, patience);
    for (; row < rows.size() * (number + 1) / sectors_in_use_; ++row) {
      for (Lane& lane : rows[row].lanes) {
        if (!pass.leads || pass.leads(lane.kind)) turns.add(lane);
      }
    }
  }
}

// Leaves the sectors that have a proposal, oldest anchor first. False if there is none.
bool Rounds::propose(Table& table, const Pass& pass, DatacenterSet open) {
  const bool in_tasks = is_parallel_ && active_.size() >= least_proposals_in_parallel;
  const auto work = [&](std::size_t number) {
    scout(*active_[number], table, pass, open, pass.is_last && active_.size() == 1);
  };
  if (in_tasks) {
    tasks_.for_each(active_.size(), work);
  } else {
    for (std::size_t number = 0; number < active_.size(); ++number) work(number);
  }
  for (Sector* sector : active_) fault_.merge(sector->scout.fault());
  std::erase_if(active_, [](const Sector* sector) { return sector->anchor == nullptr; });
  std::ranges::sort(active_, {}, [](const Sector* sector) { return sector->anchor->seniority; });
  return !active_.empty();
}

// Tries the sector's anchors until one has a proposal. Tickets only leave during a tick, so an
// anchor that finds nothing never will.
void Rounds::scout(Sector& sector, Table& table, const Pass& pass, DatacenterSet open,
                   bool sets_aside) {
  while ((sector.anchor = sector.turns.anchor()) != nullptr &&
         !sector.scout.find(table, *sector.anchor, pass.formations, open)) {
    sector.turns.failed(sector.scout.steps_used());
    sector.is_in_doubt = sector.is_in_doubt || sector.scout.is_in_doubt();
    if (sets_aside && !sector.scout.is_in_doubt()) table.set_aside(*sector.anchor);
  }
}

// A round has so few bids that one thread makes them sooner than it could hand them out.
void Rounds::bid(Table& table) {
  claims_.grow(table.dealer().dealt());
  for (buckets::Claims::Candidate number = 0; number < active_.size(); ++number) {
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

}  // namespace muster::matching

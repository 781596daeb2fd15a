#include "matching/search/seeds.hpp"

#include <algorithm>

namespace muster::matching {
namespace {

/// In a large mode one search reads many tickets, and what it learns holds for many. Those that are
/// due are copies, and so learn nothing. They are the seeds only if they are this many times fewer.
constexpr std::size_t cost_of_a_copy_in_a_large_mode = 16;

bool learns_for_many(const Mode& mode) {
  return mode.is_large() && !mode.has_bounds();
}

std::span<const buckets::Entry> arrivals_in(const QueueView& queue) {
  const buckets::Seniority first = queue.queue->first_arrival();
  if (queue.entries.back().seniority < first) return {};
  return {std::ranges::lower_bound(queue.entries, first, {}, &buckets::Entry::seniority),
          queue.entries.end()};
}

}  // namespace

void Seeds::bind(PoolView& view, const buckets::SearchMemory* memory) {
  view_ = &view;
  memory_ = memory;
  arrivals_.reset();
  has_listed_due_ = false;
}

void Seeds::start(std::span<const Formation> formations) {
  const auto partial = std::ranges::find_if_not(formations, &Formation::is_complete);
  complete_ = {formations.begin(), partial};
  partial_ = {partial, formations.end()};
  has_chosen_ = false;
}

std::size_t Seeds::size() {
  choose();
  return queues_.empty() ? listed_.size() : scarce_side_;
}

std::size_t Seeds::scarce_side() {
  choose();
  return scarce_side_;
}

bool Seeds::are_scarce_side() {
  choose();
  return are_scarce_side_;
}

std::size_t Seeds::arrivals() {
  if (!arrivals_) {
    arrivals_ = 0;
    view_->for_each_queue(
        [this](const QueueView& queue) { *arrivals_ += arrivals_in(queue).size(); });
  }
  return *arrivals_;
}

void Seeds::choose() {
  if (std::exchange(has_chosen_, true)) return;
  listed_.clear();
  choose_scarce_side();
  const std::size_t cost = learns_for_many(view_->mode()) ? cost_of_a_copy_in_a_large_mode : 1;
  are_scarce_side_ =
      memory_ == nullptr || scarce_side_ <= cost * (memory_->due.size() + arrivals());
  if (are_scarce_side_) {
    const auto floor_of = [](const QueueFront& front) { return front.queue->band_floor; };
    if (!std::ranges::is_sorted(queues_, {}, floor_of))
      std::ranges::stable_sort(queues_, {}, floor_of);
    return;
  }
  if (!std::exchange(has_listed_due_, true)) list_due();
  queues_.clear();
  listed_ = due_;
}

// The most numerous kinds are left out for as long as they make no complete match by themselves. A
// partial match needs a ticket that has waited long enough.
void Seeds::choose_scarce_side() {
  const Mode& mode = view_->mode();
  kinds_.clear();
  for (KindView& kind : view_->kinds()) {
    std::size_t tickets = 0;
    for (const QueueView& queue : kind.queues) tickets += queue.tickets;
    if (tickets > 0 && !kind.kind.is_barred) kinds_.emplace_back(tickets, &kind);
  }
  std::ranges::sort(kinds_, std::greater{});

  Duration partial_wait = Duration::max();
  for (const Formation& formation : partial_) {
    if (view_->supply().may_fill(formation)) partial_wait = std::min(partial_wait, formation.after);
  }
  if (has_lasting_seeds(mode) && partial_wait != Duration::max()) partial_wait = {};
  const Formation& complete = complete_.size() == 1 ? complete_.front() : mode.formations().open();
  plentiful_.start(mode);
  queues_.clear();
  scarce_side_ = 0;
  for (const auto& [tickets, kind] : kinds_) {
    plentiful_.add(kind->kind, static_cast<std::ptrdiff_t>(tickets));
    const bool is_scarce = !complete_.empty() && plentiful_.may_pack(complete, packer_);
    if (is_scarce) plentiful_.add(kind->kind, -static_cast<std::ptrdiff_t>(tickets));
    if (is_scarce || partial_wait <= view_->longest_wait())
      add_to_scarce_side(*kind, is_scarce ? Duration{} : partial_wait);
  }
}

void Seeds::add_to_scarce_side(KindView& kind, Duration least_wait) {
  const auto is_old = [&](const buckets::Entry& entry) {
    return view_->wait_of(entry) >= least_wait;
  };
  for (QueueView& queue : kind.queues) {
    if (queue.tickets == 0 || !is_old(queue.entries.front())) continue;
    queues_.push_back({&queue, least_wait});
    scarce_side_ +=
        least_wait == Duration{}
            ? queue.tickets
            : static_cast<std::size_t>(std::ranges::partition_point(queue.entries, is_old) -
                                       queue.entries.begin());
  }
}

void Seeds::list_due() {
  due_.clear();
  view_->for_each_queue([this](QueueView& queue) {
    for (const buckets::Entry& entry : arrivals_in(queue)) {
      if (entry.slot != buckets::no_slot) due_.push_back(&view_->copy_of(queue, entry));
    }
  });
  const buckets::RecordStore& records = *view_->scope().records;
  for (const buckets::SearchMemory::Recheck& recheck : memory_->due) {
    if (!records.holds(recheck.slot)) continue;
    const TicketRecord& record = TicketRecord::at(records.at(recheck.slot));
    if (record.seniority().id != recheck.id || record.pool != memory_->pool) continue;
    ViewTicket* const ticket = view_->find(record);
    if (ticket != nullptr) due_.push_back(ticket);
  }
  const auto order = [](const ViewTicket* ticket) {
    return std::pair{ticket->rating, ticket->seniority.id};
  };
  std::ranges::sort(due_, {}, order);
  due_.erase(std::ranges::unique(due_, {}, order).begin(), due_.end());
}

void Seeds::start_round(bool is_thorough) {
  const Mode& mode = view_->mode();
  // Far more tickets than that are seldom just short of a match.
  if (mode.is_large() && !complete_.empty() && view_->tickets() <= 64 * mode.seats() &&
      4 * view_->tickets() <= size() * mode.seats())
    window_count_.rule_out(*view_);
  steps_ = 0;
  mark_ = view_->new_mark();
  may_stop_ = learns_for_many(mode) && !is_thorough;
  has_stopped_ = false;
}

bool Seeds::has_match(ViewTicket& seed, MatchSearch& search) {
  if (seed.matchable_in == mark_) return true;
  const auto is_open_to_seed = [&](const Formation& formation) {
    return seed.wait >= formation.after;
  };
  // On the scarce side, a partial match is the business of its oldest ticket.
  const bool tries_partial = !are_scarce_side_ || std::ranges::any_of(partial_, is_open_to_seed);
  for (const std::span<const Formation> formations :
       {complete_, partial_.first(tries_partial ? partial_.size() : 0)}) {
    if (formations.empty()) continue;
    const RuledOut sort = formations.front().is_complete() ? from_complete : from_partial;
    if (((seed.ruled_out | seed.gave_up) & sort) != 0) continue;
    if (has_stopped_) return true;
    const bool has_one = search.find(*view_, seed, formations, view_->scope().open_datacenters,
                                     MatchSearch::Goal::any);
    steps_ += search.steps();
    has_stopped_ = may_stop_ && (has_one || search.is_in_doubt());
    if (has_one) {
      for (const Seat& seat : search.proposal().seats)
        ViewTicket::of(*seat.ticket).matchable_in = mark_;
      return true;
    }
    view_->note_failure(seed, formations, search.is_in_doubt(), search.in_conflict());
  }
  return false;
}

bool Seeds::any_has_match(MatchSearch& search) {
  start_round();
  return !for_each([&](ViewTicket& seed) { return !has_match(seed, search); });
}

std::size_t Seeds::prune(MatchSearch& search) {
  start_round();
  kept_.clear();
  for_each([&](ViewTicket& seed) {
    if (has_match(seed, search)) kept_.push_back(&seed);
    return true;
  });
  queues_.clear();
  std::swap(listed_, kept_);
  return steps_;
}

}  // namespace muster::matching

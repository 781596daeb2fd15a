#include "matching/tick/match_driver.hpp"

#include <algorithm>
#include <cassert>
#include <tuple>

namespace muster::matching {
namespace {

/// In a larger pool, some anchor's first proposal is nearly as tight as any.
constexpr std::size_t most_tickets_to_tighten = 128;

/// A chain of conflicts commits one proposal a round. What is left of it is served in turn.
constexpr int most_rounds = 12;
constexpr int searches_per_target = 8;
constexpr int holds_per_target_in_a_backlog = 32;
/// Others of the same queue would propose nearly the same tickets.
constexpr std::size_t most_bidders_of_a_queue = 2;
constexpr std::size_t least_bidders_in_a_task = 256;
constexpr std::size_t most_tasks = 64;
/// Tasks need every ticket read beforehand, which is not worth it for long queues.
constexpr std::size_t most_tickets_per_parallel_bidder = 16;

}  // namespace

void MatchDriver::open(const Scope& scope, const buckets::SearchMemory* memory, Allowance allowance,
                       MatchList& matches) {
  view_.load(scope);
  seeds_.bind(view_, memory);
  allowance_ = std::move(allowance);
  matches_ = &matches;
  search_.start_afresh();
  for (const auto& search : task_searches_) search->start_afresh();
}

bool MatchDriver::may_match() {
  seeds_.start(view_.mode().formations().all());
  return seeds_.any_has_match(search_);
}

void MatchDriver::serve_oldest_first(std::span<const Formation> formations, Duration least_wait) {
  if (least_wait > view_.longest_wait()) return;
  start_pass(formations, MatchSearch::Goal::tightest);
  anchors_.start(view_, AnchorQueue::Order::oldest_first, least_wait, 0);
  serve_in_turn(true);
}

bool MatchDriver::make_greedily() {
  if (!greedy_fill_.start(view_)) return false;
  while (!allowance_.is_spent() && greedy_fill_.read_more()) {
    for (const Formation& shape : view_.mode().formations().complete()) {
      while (shape.within_band && !allowance_.is_spent() &&
             greedy_fill_.next(shape, search_.proposal()))
        commit_as_it_is(search_.proposal());
    }
  }
  return true;
}

// Every match has a party of the formation's largest size, so only those are anchors.
void MatchDriver::make_all(const Formation& formation) {
  assert(formation.is_complete());
  if (formation.after > view_.longest_wait() || !view_.supply().may_fill(formation)) return;
  const Mode& mode = view_.mode();
  using enum MatchSearch::Goal;
  start_pass({&formation, 1}, view_.tickets() <= most_tickets_to_tighten ? tightest : best);

  // With roles, the order of arrival goes before the spread. In a large mode, neighbours would
  // propose the same match, and going up from the lowest band leaves no gaps between matches.
  const bool goes_by_age = !mode.roles().empty() || mode.has_plugins() || mode.has_preferences() ||
                           view_.scope().bands.size() == 1;
  if (!goes_by_age && !mode.is_large()) settle_by_claims();
  if (!view_.supply().may_fill(formation)) return;
  using enum AnchorQueue::Order;
  anchors_.start(view_, !goes_by_age && mode.is_large() ? lowest_band_first : oldest_first, {},
                 formation.largest_party);
  serve_in_turn(false);
}

bool MatchDriver::make_those_worth_their_prices(Time last_tick) {
  if (NeighbourSearch::suits(view_.mode())) return make_runs_of_neighbours();

  bool has_held_back = false;
  // Each second that a scarce player is held, so is a crowd, and some of the scarce give up.
  const Duration target = view_.mode().rules().target_wait.value();
  const Duration longest_hold =
      view_.supply().has_backlog() ? target / holds_per_target_in_a_backlog : Duration::max();
  list_due_seeds(last_tick, std::min(target / searches_per_target, longest_hold));
  // A large match is dear to find, and any of its many tickets would lead to it.
  const std::size_t skipped_in_vain = view_.mode().is_large() ? view_.mode().seats() / 2 : 0;
  for (std::size_t next = 0; next < due_seeds_.size();) {
    ViewTicket* const seed = due_seeds_[next++];
    if (!seed->is_listed || seed->failed_in == pass_) continue;
    if (!search_.find(view_, *seed, formations_, allowance_.datacenters, goal_)) {
      note_failure(*seed, search_.is_in_doubt(), search_.in_conflict());
      next += skipped_in_vain;
      continue;
    }
    const Proposal& proposal = search_.proposal();
    if (seed->wait >= longest_hold ||
        view_.scope().prices->cover(view_.mode(), proposal, allowance_.datacenters, rating_cost_)) {
      commit_found(seed);
      continue;
    }
    // They would propose nearly the same, but may still be picked for a better match.
    for (const Seat& seat : proposal.seats) ViewTicket::of(*seat.ticket).failed_in = pass_;
    has_held_back = true;
    next += skipped_in_vain;
  }
  return has_held_back;
}

// Those on either side of a match become neighbours, so there are several rounds.
bool MatchDriver::make_runs_of_neighbours() {
  for (int round = 0; round < most_rounds; ++round) {
    const std::size_t taken = view_.tickets_taken();
    neighbour_search_.start(view_, allowance_.datacenters);
    while (neighbour_search_.next(search_.proposal())) commit(search_.proposal(), 0, nullptr);
    if (view_.tickets_taken() == taken) break;
  }
  return view_.tickets_taken() == 0 || may_match();
}

// A search is dear, and prices change slowly. So only the scarce side gets one, when it arrives
// and then a few times in each target wait. The oldest come first.
void MatchDriver::list_due_seeds(Time last_tick, Duration step) {
  seeds_.bind(view_, nullptr);
  start_pass(view_.mode().formations().complete(), MatchSearch::Goal::tightest);
  due_seeds_.clear();
  seeds_.for_each([&](ViewTicket& seed) {
    const Time latest_step = view_.scope().now - seed.wait % step;
    if (latest_step > last_tick || !(seed.seniority < seed.queue->queue->first_arrival()))
      due_seeds_.push_back(&seed);
    return true;
  });
  std::ranges::sort(due_seeds_, {}, &ViewTicket::seniority);
}

void MatchDriver::start_pass(std::span<const Formation> formations, MatchSearch::Goal goal) {
  formations_ = formations;
  goal_ = goal;
  pass_ = view_.new_mark();
  seeds_.start(formations);
  filter_.start(view_, seeds_, formations);
}

void MatchDriver::serve_in_turn(bool keeps_anchors) {
  for (ViewTicket* anchor = nullptr;
       !allowance_.is_spent() && (anchor = anchors_.next(filter_)) != nullptr;) {
    if (!filter_.passes(*anchor, search_)) continue;
    // A match need not hold its anchor, if a policy chose it or a ticket was substituted.
    while (anchor->is_listed && anchor->failed_in != pass_ && !allowance_.is_spent() &&
           search_for(*anchor)) {
      commit_found(keeps_anchors ? anchor : nullptr);
    }
  }
}

void MatchDriver::commit_found(const TicketTerms* staying) {
  const std::uint32_t round = view_.new_mark();
  for (const Seat& seat : search_.proposal().seats) ViewTicket::of(*seat.ticket).claimed_in = round;
  commit(search_.proposal(), round, staying);
}

bool MatchDriver::search_for(ViewTicket& anchor) {
  if (view_.mode().rules().plugins.policy) {
    if (policy_search_.find(view_, anchor, allowance_.datacenters, search_.proposal())) return true;
    filter_.learn(anchor, policy_search_.steps(), search_);
    return false;  // Asked for another anchor, the policy may well choose this one.
  }
  if (search_.find(view_, anchor, formations_, allowance_.datacenters, goal_)) return true;
  note_failure(anchor, search_.is_in_doubt(), search_.in_conflict());
  filter_.learn(anchor, search_.steps(), search_);
  return false;
}

void MatchDriver::note_failure(ViewTicket& anchor, bool is_in_doubt, Group in_conflict) {
  anchor.failed_in = pass_;
  view_.note_failure(anchor, formations_, is_in_doubt, in_conflict);
}

void MatchDriver::commit(Proposal& proposal, std::uint32_t round, const TicketTerms* staying) {
  substitution_.consider(view_, proposal, round, staying);
  commit_as_it_is(proposal);
}

void MatchDriver::commit_as_it_is(const Proposal& proposal) {
  assert(MatchCheck{}.is_valid(view_.mode(), proposal, allowance_.datacenters));
  matches_->add(view_.mode(), proposal, allowance_.datacenters);
  allowance_.spend((*matches_)[matches_->size() - 1].datacenter);
  for (const Seat& seat : proposal.seats) view_.take(ViewTicket::of(*seat.ticket));
}

// In each round, tasks that only read propose a match for each bidder, and every proposal bids on
// its tickets' claim words. After a barrier, those that hold all their claims become matches, and
// the others go round again.
void MatchDriver::settle_by_claims() {
  enter_bidders();
  for (int round = 0; round < most_rounds && bidder_count_ > 0; ++round) {
    for_each_bidder([this](Index index, MatchSearch& search) { propose(bidders_[index], search); });
    claims_.grow(view_.tickets_read());
    const auto by_priority = [this](Index ours, Index theirs) { return precedes(ours, theirs); };
    for_each_bidder([&](Index index, MatchSearch& /*search*/) {
      for (const Seat& seat : bidders_[index].proposal.seats)
        claims_.bid(ViewTicket::of(*seat.ticket).number, index, by_priority);
    });
    commit_winners();
    if (!view_.supply().may_fill(formations_.front())) return;
  }
}

void MatchDriver::enter_bidders() {
  bidder_count_ = 0;
  const std::size_t size = formations_.front().largest_party;
  for (KindView& kind : view_.kinds()) {
    if (size != 0 && kind.kind.seats != size) continue;
    for (QueueView& queue : kind.queues) {
      ViewTicket* anchor = view_.first(queue);
      for (std::size_t count = 0; anchor != nullptr && count < most_bidders_of_a_queue; ++count) {
        if (bidder_count_ == bidders_.size()) bidders_.emplace_back();
        Bidder& bidder = bidders_[bidder_count_++];
        bidder.anchor = std::exchange(anchor, view_.after(*anchor));
        bidder.proposal.seats.clear();
      }
    }
  }
}

// Calls `visit(index, search)` for each. How they are cut into tasks depends only on the data.
template <class Visit>
void MatchDriver::for_each_bidder(const Visit& visit) {
  const std::size_t count = bidder_count_;
  const std::size_t tasks = std::min(count / least_bidders_in_a_task, most_tasks);
  if (tasks < 2 || view_.tickets() > most_tickets_per_parallel_bidder * count) {
    for (Index index = 0; index < count; ++index) visit(index, search_);
    return;
  }
  view_.read_all();
  while (task_searches_.size() < tasks) task_searches_.push_back(std::make_unique<MatchSearch>());
  tasks_.for_each(tasks, [&](std::size_t task) {
    for (std::size_t index = count * task / tasks; index < count * (task + 1) / tasks; ++index)
      visit(static_cast<Index>(index), *task_searches_[task]);
  });
}

void MatchDriver::propose(Bidder& bidder, MatchSearch& search) {
  std::vector<Seat>& seats = bidder.proposal.seats;
  const auto is_free = [](const Seat& seat) { return ViewTicket::of(*seat.ticket).is_listed; };
  if (!seats.empty() && std::ranges::all_of(seats, is_free)) return;
  seats.clear();
  if (!search.find(view_, *bidder.anchor, formations_, allowance_.datacenters, goal_)) {
    bidder.is_in_doubt = search.is_in_doubt();
    return;
  }
  bidder.proposal = search.proposal();
  bidder.is_far = search.is_far();
  bidder.spread = spread_of(seats);
  bidder.oldest = bidder.anchor->seniority;
  for (const Seat& seat : seats) bidder.oldest = std::min(bidder.oldest, seat.ticket->seniority);
}

void MatchDriver::commit_winners() {
  const std::span<Bidder> bidders = std::span{bidders_}.first(bidder_count_);
  const std::uint32_t round = view_.new_mark();
  winners_.clear();
  for (Index index = 0; index < bidders.size(); ++index) {
    const std::span<const Seat> seats = bidders[index].proposal.seats;
    std::size_t held = 0;
    for (const Seat& seat : seats) {
      const std::uint32_t number = ViewTicket::of(*seat.ticket).number;
      if (!claims_.holds(number, index)) continue;
      claims_.release(number);
      ++held;
    }
    if (held == 0 || held < seats.size()) continue;
    winners_.push_back(index);
    for (const Seat& seat : seats) ViewTicket::of(*seat.ticket).claimed_in = round;
  }
  std::ranges::sort(winners_, [this](Index ours, Index theirs) { return precedes(ours, theirs); });
  for (const Index index : winners_) commit(bidders[index].proposal, round, nullptr);

  bidder_count_ = 0;
  for (Bidder& bidder : bidders) {
    if (!bidder.anchor->is_listed) continue;
    if (bidder.proposal.seats.empty()) {
      note_failure(*bidder.anchor, bidder.is_in_doubt);
    } else {
      std::swap(bidders[bidder_count_++], bidder);
    }
  }
}

bool MatchDriver::precedes(Index ours, Index theirs) const {
  const auto priority = [this](Index index) {
    const Bidder& bidder = bidders_[index];
    return std::tie(bidder.is_far, bidder.spread, bidder.oldest, bidder.anchor->seniority);
  };
  return priority(ours) < priority(theirs);
}

}  // namespace muster::matching

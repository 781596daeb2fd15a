#include "matching/search/overdue.hpp"

#include <algorithm>
#include <functional>

namespace muster::matching {
namespace {

/// In a shorter queue, trying each ticket costs less than asking about all at once.
constexpr std::size_t long_queue = 8;

/// In a large mode, the phase leaves the rest to the later ones after this many anchors for which
/// the packer gave up.
constexpr int most_doubts = 16;

}  // namespace

void OverduePhase::run(const Scope& pool, const Terms& terms, MatchList& matches) {
  terms_ = &terms;
  line_up(pool);
  if (turns_.empty() || !survey_.may_match(pool)) return;
  has_roamers_ = std::ranges::any_of(pool.bands, Mode::ignores_window);
  pool.count(in_pool_);
  hopeless_.clear();
  doubts_ = 0;
  failures_since_match_ = 0;

  while (!turns_.empty() && doubts_ < most_doubts && !terms.allowance.is_spent()) {
    std::ranges::pop_heap(turns_, std::greater{}, &Turn::seniority);
    const Turn turn = turns_.back();
    turns_.pop_back();
    take_turn(pool, turn, matches);
  }
}

void OverduePhase::take_turn(const Scope& pool, const Turn& turn, MatchList& matches) {
  const auto [seniority, band, party_size] = turn;
  buckets::Queue& queue = band->queue(party_size);
  // An older ticket may have taken this one since it lined up.
  const buckets::Entry* entry = queue.first_after({seniority.queued_at_ns, seniority.id - 1});
  if (entry == nullptr || entry->seniority != seniority) return line_up(entry, *band, party_size);

  const Contender anchor{pool, *band, party_size, *entry};
  const Duration wait = pool.now - from_ns(seniority.queued_at_ns);
  const bool is_worth_a_search = !is_ruled_out(anchor);
  if (is_worth_a_search && serve(pool, *band, anchor, matches)) {
    terms_->allowance.spend();
    failures_since_match_ = 0;
  } else if (wait >= pool.mode->rules().bot_fill_after.value_or(Duration::max())) {
    add_bots(pool, anchor);
    if (is_exhausted(pool)) return turns_.clear();
  } else if (is_worth_a_search) {
    if (pool.mode->shapes().front().is_open() && is_exhausted(pool)) return turns_.clear();
    if (queue.size() >= long_queue && rule_out_around(pool, anchor)) return;
  }
  line_up(queue.first_after(seniority), *band, party_size);
}

void OverduePhase::add_bots(const Scope& pool, const Contender& anchor) {
  const Scope nearby = has_roamers_ ? pool : pool.around(anchor.party.rating, anchor.window);
  if (!terms_->add_bots(nearby, anchor.seniority)) return;
  terms_->allowance.spend();
  pool.count(in_pool_);
}

// In a large mode or with bots, a few anchors that fail cost as much as a look at the whole pool.
bool OverduePhase::is_exhausted(const Scope& pool) {
  if (survey_.finder().gave_up()) ++doubts_;
  return ++failures_since_match_ == 8 && !survey_.may_match(pool);
}

void OverduePhase::line_up(const Scope& pool) {
  overdue_since_ns_ = to_ns(pool.now - terms_->least_wait);
  turns_.clear();
  for (buckets::Band& band : pool.bands) {
    for (std::size_t size = 1; size <= band.largest_party(); ++size) {
      if (band.count(size) > 0) line_up(&band.queue(size).front(), band, size);
    }
  }
}

void OverduePhase::line_up(const buckets::Entry* entry, buckets::Band& band,
                           std::size_t party_size) {
  if (entry == nullptr || entry->seniority.queued_at_ns > overdue_since_ns_) return;
  turns_.push_back({entry->seniority, &band, party_size});
  std::ranges::push_heap(turns_, std::greater{}, &Turn::seniority);
}

bool OverduePhase::serve(const Scope& pool, buckets::Band& band, const Contender& anchor,
                         MatchList& matches) {
  for (const Shape& shape : pool.mode->shapes()) {
    if (!packer_.may_fill(*pool.mode, shape, in_pool_, anchor.party.size)) continue;
    if (serve_within(band, {pool, shape}, anchor, matches)) return true;
    if (!find(pool, shape, anchor)) continue;
    Board& board = survey_.board();
    members_.assign(survey_.finder().members().begin(), survey_.finder().members().end());
    for (const Contender* member : members_) {
      --in_pool_[member->party.size];
      if (member != &anchor) board.take(board.position_of(*member));
    }
    if (!has_roamers_) substitute_.consider(board, {pool, shape}, members_, &anchor);
    commit(members_, *pool.mode, matches);
    return true;
  }
  return false;
}

// The oldest of the anchor's own band, if they fill the shape.
bool OverduePhase::serve_within(buckets::Band& band, const Query& query, const Contender& anchor,
                                MatchList& matches) {
  if (anchor.queue->front().seniority != anchor.seniority) return false;
  query.scope.only(band).count(nearby_);
  packer_.allow(query.scope.retreats);
  const auto lineup = packer_.fill(*query.scope.mode, query.shape, nearby_, anchor.party.size);
  if (lineup.empty()) return false;

  matches.add(*query.scope.mode, lineup.size(), [&](std::size_t at) {
    buckets::Queue& queue = band.queue(lineup[at]);
    const buckets::Entry oldest = queue.front();
    queue.pop(1);
    --in_pool_[lineup[at]];
    return Party{oldest.rating, oldest.slot, lineup[at]};
  });
  return true;
}

bool OverduePhase::find(const Scope& pool, const Shape& shape, const Contender& anchor) {
  return find_near(pool, shape, anchor) ||
         (has_roamers_ && survey_.find({pool, shape, Roamers::anywhere}, anchor));
}

// Looks ever further, so that the cost follows the distance to the match and not the window.
bool OverduePhase::find_near(const Scope& pool, const Shape& shape, const Contender& anchor) {
  for (Points radius = pool.mode->band_width();;) {
    const Scope nearby = pool.around(anchor.party.rating, std::min(radius, anchor.window));
    const bool is_last = radius >= anchor.window || nearby.bands.size() == pool.bands.size();
    const bool found = has_enough(nearby, shape, anchor) && survey_.find({nearby, shape}, anchor);
    if (is_last || (found && survey_.finder().spread() <= radius)) return found;
    // A match that is wider than the radius may have a tighter rival just beyond it.
    radius = found ? survey_.finder().spread() : 4 * radius;
  }
}

// A quick test: it counts every queue whose oldest ticket might accept the anchor.
bool OverduePhase::has_enough(const Scope& scope, const Shape& shape, const Contender& anchor) {
  nearby_.assign(shape.most.size(), 0);
  for (buckets::Band& band : scope.bands) {
    for (std::size_t size = 1; size <= band.largest_party(); ++size) {
      buckets::Queue& queue = band.queue(size);
      if (nearby_[size] >= shape.most[size] || queue.empty()) continue;
      const Points reach = Contender{scope, band, size, queue.front()}.reach;
      if (queue.lowest_rating() - reach <= anchor.party.rating &&
          queue.highest_rating() + reach >= anchor.party.rating) {
        nearby_[size] += queue.size();
      }
    }
  }
  return packer_.may_fill(*scope.mode, shape, nearby_, anchor.party.size);
}

// Rules out the younger tickets of its queue in as wide a range of ratings as it can, so that a
// long queue which cannot match does not cost a search for each ticket. True if that is all of
// them.
bool OverduePhase::rule_out_around(const Scope& pool, const Contender& failed) {
  const Range all{failed.queue->lowest_rating(), failed.queue->highest_rating()};
  if (is_hopeless(pool, failed, all)) return true;
  const Rating rating = failed.party.rating;
  for (Rating radius = (all.highest - all.lowest) / 4;; radius /= 4) {
    const Range near{std::max(all.lowest, rating - radius), std::min(all.highest, rating + radius)};
    if (radius > 0 && !is_hopeless(pool, failed, near)) continue;
    hopeless_[{failed.queue, near.lowest}] = near.highest;
    return false;
  }
}

bool OverduePhase::is_hopeless(const Scope& pool, const Contender& oldest, Range ratings) {
  for (const Shape& shape : pool.mode->shapes()) {
    if (!packer_.may_fill(*pool.mode, shape, in_pool_, oldest.party.size)) continue;
    for (const Rating edge : {ratings.lowest, ratings.highest}) {
      if (find(pool, shape, oldest.stand_in(edge, ratings.highest - ratings.lowest, 0)))
        return false;
    }
  }
  return true;
}

bool OverduePhase::is_ruled_out(const Contender& ticket) const {
  auto range = hopeless_.upper_bound({ticket.queue, ticket.party.rating});
  if (range == hopeless_.begin()) return false;
  --range;
  return range->first.first == ticket.queue && ticket.party.rating <= range->second;
}

}  // namespace muster::matching

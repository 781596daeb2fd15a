#include "matching/search/overdue.hpp"

#include <algorithm>
#include <functional>

namespace muster::matching {
namespace {

/// In a shorter queue, trying each ticket costs less than asking about all at once.
constexpr std::size_t long_queue = 8;

}  // namespace

void OverduePhase::run(const Scope& pool, MatchList& matches) {
  line_up(pool);
  if (turns_.empty() || !survey_.may_match(pool)) return;
  has_roamers_ = std::ranges::any_of(pool.bands, Mode::ignores_window);
  pool.count(in_pool_);

  while (!turns_.empty()) {
    std::ranges::pop_heap(turns_, std::greater{}, &Turn::seniority);
    const auto [seniority, band, party_size] = turns_.back();
    turns_.pop_back();

    // An older ticket may have taken this one since it lined up.
    buckets::Queue& queue = band->queue(party_size);
    const buckets::Entry* entry = queue.first_after({seniority.queued_at_ns, seniority.id - 1});
    if (entry != nullptr && entry->seniority == seniority) {
      const Contender anchor{pool, *band, party_size, *entry};
      const bool served = serve(pool, *band, anchor, matches);
      if (!served && queue.size() >= long_queue && is_hopeless_from(pool, anchor)) continue;
      entry = queue.first_after(seniority);
    }
    line_up(entry, *band, party_size);
  }
}

void OverduePhase::line_up(const Scope& pool) {
  overdue_since_ns_ = to_ns(pool.now - pool.mode->rules().priority_after);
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
    for (const Contender* member : survey_.finder().members()) --in_pool_[member->party.size];
    commit(survey_.finder().members(), *pool.mode, matches);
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

// Whether no ticket of its queue, from `oldest` on, can be matched. This keeps a long queue that
// cannot match from costing a search for each ticket.
bool OverduePhase::is_hopeless_from(const Scope& pool, const Contender& oldest) {
  for (const Shape& shape : pool.mode->shapes()) {
    if (!packer_.may_fill(*pool.mode, shape, in_pool_, oldest.party.size)) continue;
    for (const Rating edge : {oldest.queue->lowest_rating(), oldest.queue->highest_rating()}) {
      if (find(pool, shape, oldest.stand_in(edge, 0))) return false;
    }
  }
  return true;
}

}  // namespace muster::matching

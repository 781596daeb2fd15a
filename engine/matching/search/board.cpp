#include "matching/search/board.hpp"

#include <algorithm>

namespace muster::matching {

namespace {

constexpr auto precedes = [](const Contender& one, const Contender& other) {
  return one.party.rating != other.party.rating ? one.party.rating < other.party.rating
                                                : one.seniority < other.seniority;
};

}  // namespace

Contender::Contender(const Scope& scope, buckets::Band& band, std::size_t party_size,
                     const buckets::Entry& entry)
    : seniority{entry.seniority},
      queue{&band.queue(party_size)},
      window{scope.window_of(entry)},
      reach{unlimited},
      party{entry.rating, entry.slot, static_cast<std::uint8_t>(party_size)},
      ignores_window{Mode::ignores_window(band)} {
  if (scope.mode->rules().window_rule == WindowRule::mutual) {
    if (ignores_window) window = unlimited;
    reach = window;
  }
}

// Take any valid match, and replace each such ticket by a stand-in: in the match's lowest band one
// at the upper edge, and elsewhere one at the lower. The match gets no wider (or stays within one
// band), so the others still accept it. A stand-in is at most `span` from the ticket that
// it replaces, and its window is wider by that much.
Contender Contender::stand_in(Rating edge, Points span, std::uint64_t serial) const {
  Contender copy = *this;
  copy.seniority.id = ~serial;  // No ticket's id is this large.
  copy.window = std::min(window + span, unlimited);
  copy.reach = std::min(reach + span, unlimited);
  copy.party.rating = edge;
  return copy;
}

void Board::load(const Scope& scope, const Shape& shape, std::size_t depth, Rest rest) {
  contenders_.clear();
  ratings_.clear();
  lanes_.clear();
  roamers_.clear();
  complete_ = true;
  for (std::size_t size = 1; size < shape.most.size(); ++size) {
    const std::size_t most = shape.most[size];
    if (most == 0) continue;
    const std::size_t begin = contenders_.size();
    for (buckets::Band& band : scope.bands) {
      if (band.count(size) == 0) continue;
      const std::size_t first = contenders_.size();
      load_queue(scope, band, size, depth * most, rest == Rest::stood_in_for ? most : 0);
      std::ranges::sort(std::span{contenders_}.subspan(first), precedes);
    }
    if (contenders_.size() > begin) close_lane(size, begin);
  }
  free_.fill(contenders_.size());
}

void Board::load_queue(const Scope& scope, buckets::Band& band, std::size_t size, std::size_t shown,
                       std::size_t stand_ins) {
  buckets::Queue& queue = band.queue(size);
  const std::span<const buckets::Entry> oldest = queue.oldest(shown + 1);
  for (const buckets::Entry& entry : oldest.first(std::min(shown, oldest.size()))) {
    contenders_.emplace_back(scope, band, size, entry);
  }
  if (oldest.size() <= shown) return;

  complete_ = false;
  const Contender first_hidden{scope, band, size, oldest.back()};
  const Points span = Points{queue.highest_rating()} - queue.lowest_rating();
  for (stand_ins = std::min(stand_ins, queue.size() - shown); stand_ins > 0; --stand_ins) {
    for (const Rating edge : {queue.lowest_rating(), queue.highest_rating()}) {
      contenders_.push_back(first_hidden.stand_in(edge, span, contenders_.size() + 1));
    }
  }
}

void Board::close_lane(std::size_t party_size, std::size_t begin) {
  Lane lane{.party_size = party_size,
            .begin = begin,
            .end = contenders_.size(),
            .roamers_begin = roamers_.size()};
  // Each queue is in order already. Only those that ignore windows overlap others.
  const auto lanes_part = std::span{contenders_}.subspan(begin);
  if (!std::ranges::is_sorted(lanes_part, precedes)) std::ranges::sort(lanes_part, precedes);
  for (std::size_t position = begin; position < lane.end; ++position) {
    ratings_.push_back(contenders_[position].party.rating);
    lane.reach = std::max(lane.reach, contenders_[position].reach);
    if (contenders_[position].ignores_window) roamers_.push_back(position);
  }
  lane.roamers_end = roamers_.size();
  std::ranges::sort(std::span{roamers_}.subspan(lane.roamers_begin), {},
                    [this](std::size_t position) { return contenders_[position].seniority; });
  lanes_.push_back(lane);
}

void commit(std::span<const Contender* const> members, const Mode& mode, MatchList& matches) {
  for (const Contender* member : members) member->queue->erase(member->seniority);
  matches.add(mode, members.size(), [&](std::size_t at) { return members[at]->party; });
}

void commit(Board& board, std::span<const Contender* const> members, const Mode& mode,
            MatchList& matches) {
  for (const Contender* member : members) board.take(board.position_of(*member));
  commit(members, mode, matches);
}

}  // namespace muster::matching

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "matching/draft/scout.hpp"
#include "matching/intake/ticket_store.hpp"

namespace muster::matching {

/// One ticket and some others of its pool, in a pool of their own that can be searched at any time.
class Neighbourhood {
 public:
  /// `others` must not hold `ticket`.
  Neighbourhood(const TicketStore& store, Slot ticket, std::vector<Slot> others,
                DatacenterSet open);

  /// Deals all cards as they are at `time`. Earlier cards are destroyed.
  void look_at(Time time);
  [[nodiscard]] const Card& ticket() const { return *ticket_card_; }
  [[nodiscard]] std::span<const Card* const> others() const { return other_cards_; }
  /// A match with the ticket among those cards, or null.
  [[nodiscard]] const Proposal* match();

  /// The first millisecond after `now` with a match for the ticket, among those who have not timed
  /// out by then. The cards are left as they are at that time.
  [[nodiscard]] std::optional<Time> forecast(Time now);

  [[nodiscard]] PluginFault& fault() { return scout_.fault(); }

 private:
  void file();
  [[nodiscard]] bool has_match_at(Time time);
  [[nodiscard]] Time timeout_of(Slot slot) const {
    return store_[slot].queued_at + mode_.rules().max_wait;
  }

  const TicketStore& store_;
  const Mode& mode_;
  const Venue venue_;
  const Slot ticket_;
  std::vector<Slot> others_;
  buckets::BlockCache memory_{0};
  buckets::Pool pool_;
  Table table_;
  Scout scout_;
  const Card* ticket_card_ = nullptr;
  std::vector<const Card*> other_cards_;
};

}  // namespace muster::matching

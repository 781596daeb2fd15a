#include "matching/tick/enforce_caps.hpp"

#include <algorithm>
#include <vector>

#include "matching/rules/ping_limit.hpp"
#include "matching/tick/variant_claims.hpp"

namespace muster::matching {
namespace {

struct Made {
  std::span<const Slot> slots;
  buckets::Seniority oldest{};
  // Its place: a first slot in the one list, or a match in the other.
  PlainMatchList* plain = nullptr;
  MatchList* searched = nullptr;
  std::size_t position = 0;
};

std::vector<Made> all_made(Outcome& outcome, const TicketStore& store) {
  std::vector<Made> all;
  for (Outcome::Matches* matches : outcome.matches) {
    PlainMatchList* const list = &matches->plain;
    const std::span<const Slot> slots = *list;
    for (std::size_t begin = 0, end = 0; begin < slots.size(); begin = end) {
      for (std::size_t seats = store.mode_of(store[slots[begin]]).seats(); seats > 0;) {
        seats -= store[slots[end++]].party_size;
      }
      all.push_back({.slots = slots.subspan(begin, end - begin), .plain = list, .position = begin});
    }
  }
  for (Outcome::Matches* matches : outcome.matches) {
    MatchList* const list = &matches->searched;
    for (std::size_t match = 0; match < list->size(); ++match) {
      all.push_back({.slots = (*list)[match].slots, .searched = list, .position = match});
    }
  }
  for (Made& made : all) {
    const auto seniority_of = [&](Slot slot) { return store[slot].seniority(); };
    made.oldest = seniority_of(std::ranges::min(made.slots, {}, seniority_of));
  }
  std::ranges::sort(all, {}, &Made::oldest);
  return all;
}

/// What is left of every cap.
class Caps {
 public:
  explicit Caps(const TicketStore& store)
      : store_{store}, open_{store.availability().open_datacenters()} {
    for (std::size_t mode = 0; mode < store.modes().size(); ++mode) {
      by_mode_.push_back(store.availability().cap_of(static_cast<ModeId>(mode)));
    }
    for (std::size_t datacenter = 0; datacenter < limits::datacenters; ++datacenter) {
      by_datacenter_.push_back(AvailabilityTable::cap_of(
          store.availability().of(static_cast<DatacenterId>(datacenter))));
    }
  }

  [[nodiscard]] bool admit(const Made& made) {
    std::size_t& of_mode = by_mode_[static_cast<std::size_t>(store_[made.slots.front()].mode)];
    if (of_mode == 0 || (made.searched != nullptr && !place(made))) return false;
    --of_mode;
    return true;
  }

 private:
  bool place(const Made& made) {
    const MatchList::View match = (*made.searched)[made.position];
    if (!match.datacenter) return true;
    const DatacenterSet open =
        match.reached & open_ &
        store_.availability().open_datacenters(store_[made.slots.front()].mode);
    if (open == 0) return false;
    records_.clear();
    for (const Slot slot : made.slots) records_.push_back(&store_[slot]);
    const DatacenterId home = best_datacenter(records_, open);
    made.searched->set_datacenter(made.position, home);
    if (--by_datacenter_[static_cast<std::size_t>(home)] == 0) open_ &= ~set_of(home);
    return true;
  }

  const TicketStore& store_;
  DatacenterSet open_;
  std::vector<std::size_t> by_mode_;
  std::vector<std::size_t> by_datacenter_;
  std::vector<const TicketRecord*> records_;
};

}  // namespace

void enforce_caps(Outcome& outcome, TicketStore& store) {
  Caps caps{store};
  for (const Made& made : all_made(outcome, store)) {
    if (caps.admit(made)) continue;
    for (const Slot slot : made.slots) put_back_whole(slot, store);
    if (made.searched != nullptr) {
      made.searched->drop(made.position);
    } else {
      std::ranges::fill(std::span{*made.plain}.subspan(made.position, made.slots.size()), no_slot);
    }
  }
  for (Outcome::Matches* matches : outcome.matches) {
    std::erase(matches->plain, no_slot);
    matches->searched.sweep();
  }
}

}  // namespace muster::matching

#include "matching/rules/availability_table.hpp"

#include <algorithm>
#include <utility>

namespace muster::matching {

void AvailabilityTable::use(const std::vector<ModeId>& modes, DatacenterSet datacenters) {
  for (ModeState& mode : modes_) mode.is_in_rules = false;
  for (const ModeId mode : modes) {
    modes_[index(mode)].is_in_rules = true;
  }
  in_rules_ = datacenters;
  known_ |= datacenters;
  sum_up();
}

Availability AvailabilityTable::set(ModeId mode, const Availability& availability) {
  const Availability before = std::exchange(modes_[index(mode)].availability, availability);
  sum_up();
  return before;
}

Availability AvailabilityTable::set(DatacenterId datacenter, const Availability& availability) {
  const Availability before = std::exchange(datacenters_[index(datacenter)], availability);
  sum_up();
  return before;
}

void AvailabilityTable::set_outages(std::span<const Outage> outages) {
  for (ModeState& mode : modes_) {
    mode.has_outage = false;
    mode.outages = 0;
  }
  for (const auto& [mode, datacenter] : outages) {
    if (datacenter) {
      modes_[index(mode)].outages |= set_of(*datacenter);
    } else {
      modes_[index(mode)].has_outage = true;
    }
  }
}

void AvailabilityTable::sum_up() {
  open_ = 0;
  closed_ = known_ & ~in_rules_;
  has_datacenter_caps_ = false;
  for (std::size_t number = 0; const Availability& datacenter : datacenters_) {
    const DatacenterSet bit = set_of(static_cast<DatacenterId>(number++)) & in_rules_;
    if (cap_of(datacenter) > 0) open_ |= bit;
    if (datacenter.status == Availability::Status::closed) closed_ |= bit;
    has_datacenter_caps_ = has_datacenter_caps_ || datacenter.max_matches_per_tick;
  }
  has_closures_ = closed_ != 0 || std::ranges::any_of(modes_, [](const ModeState& mode) {
                    return mode.availability.status == Availability::Status::closed;
                  });
  has_caps_ = has_datacenter_caps_ || std::ranges::any_of(modes_, [](const ModeState& mode) {
                return mode.availability.max_matches_per_tick.has_value();
              });
}

bool AvailabilityTable::strands(const Mode& mode, const TicketRecord& ticket) const {
  if (closed_ == 0 || !mode.ping()) return false;
  const DatacenterSet ever = mode.ping()->reach_of(ticket, limits::duration) & known_;
  return ever != 0 && (ever & ~closed_) == 0;
}

Allowance AvailabilityTable::allowance(ModeId id, const Mode& mode, std::size_t players) const {
  Allowance allowance{.matches = cap_of(id),
                      .datacenters = mode.ping() ? open_datacenters(id) : all_datacenters};
  std::size_t least_cap = allowance.matches;
  if (has_datacenter_caps_ && mode.ping()) {
    for (const Availability& datacenter : datacenters_) {
      const std::size_t cap = allowance.by_datacenter.emplace_back(cap_of(datacenter));
      if (cap > 0) least_cap = std::min(least_cap, cap);
    }
  }
  // A patient pool holds a target wait's players by choice, so it has all those ticks to seat them.
  const Duration::rep ticks =
      mode.is_patient() ? mode.rules().target_wait.value() / std::max(tick_length_, Duration{1})
                        : 1;
  const std::size_t matches_per_tick =
      players / mode.seats() / static_cast<std::size_t>(std::max<Duration::rep>(ticks, 1));
  allowance.binds = allowance.is_spent() || matches_per_tick > least_cap;
  return allowance;
}

std::size_t AvailabilityTable::cap_of(const Availability& availability) {
  if (availability.status != Availability::Status::open) return 0;
  return availability.max_matches_per_tick.value_or(Allowance::no_cap);
}

}  // namespace muster::matching

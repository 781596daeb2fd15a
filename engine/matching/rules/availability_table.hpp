#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "matching/rules/mode.hpp"
#include "muster/availability.hpp"

namespace muster::matching {

/// The matches that one pool may still make in this tick.
struct Allowance {
  static constexpr std::size_t no_cap = std::numeric_limits<std::size_t>::max();

  /// Whether the pool has more players than it may seat. It is then served oldest first only.
  bool binds = false;
  std::size_t matches = no_cap;
  DatacenterSet datacenters = all_datacenters;
  std::vector<std::size_t> by_datacenter{};  ///< Empty if none has a cap.

  [[nodiscard]] bool is_spent() const { return matches == 0 || datacenters == 0; }
  void spend(std::optional<DatacenterId> datacenter = {}) {
    --matches;
    if (!datacenter || by_datacenter.empty()) return;
    if (--by_datacenter[static_cast<std::size_t>(*datacenter)] == 0)
      datacenters &= ~set_of(*datacenter);
  }
};

/// Which modes and data centres can take matches, and how many. Only the owner changes it.
class AvailabilityTable {
 public:
  /// Only these modes and data centres are in the rules.
  void use(const std::vector<ModeId>& modes, DatacenterSet datacenters);
  /// Both return what held before.
  Availability set(ModeId mode, const Availability& availability);
  Availability set(DatacenterId datacenter, const Availability& availability);
  void set_outages(std::span<const Outage> outages);
  /// A mode makes no match while some of its tickets are unfiled, so that none is passed over.
  void set_refiling(ModeId mode, bool is_refiling) {
    modes_[index(mode)].is_refiling = is_refiling;
  }

  void begin_tick(Time now) { tick_length_ = now - std::exchange(ticked_at_, now).value_or(now); }

  [[nodiscard]] bool is_in_rules(ModeId mode) const {
    return index(mode) < limits::modes && modes_[index(mode)].is_in_rules;
  }
  [[nodiscard]] const Availability& of(ModeId mode) const {
    return modes_[index(mode)].availability;
  }
  [[nodiscard]] const Availability& of(DatacenterId datacenter) const {
    return datacenters_[index(datacenter)];
  }

  [[nodiscard]] bool is_refiling(ModeId mode) const { return modes_[index(mode)].is_refiling; }
  [[nodiscard]] bool has_outage(ModeId mode) const { return modes_[index(mode)].has_outage; }
  [[nodiscard]] DatacenterSet datacenters_with_outage(ModeId mode) const {
    return modes_[index(mode)].outages;
  }

  /// Those that can take a new match, and those that a ticket can wait for.
  [[nodiscard]] DatacenterSet open_datacenters() const { return open_; }
  [[nodiscard]] DatacenterSet open_datacenters(ModeId mode) const {
    return open_ & ~datacenters_with_outage(mode);
  }
  [[nodiscard]] DatacenterSet unclosed_datacenters() const { return in_rules_ & ~closed_; }
  /// Whether the ticket could only ever play in data centres that are closed, or gone from the
  /// rules.
  [[nodiscard]] bool strands(const Mode& mode, const TicketRecord& ticket) const;

  /// Whether any mode or data centre is closed.
  [[nodiscard]] bool has_closures() const { return has_closures_; }
  [[nodiscard]] bool has_caps() const { return has_caps_; }
  /// For a pool of `players`, as if no other pool made a match.
  [[nodiscard]] Allowance allowance(ModeId id, const Mode& mode, std::size_t players) const;
  [[nodiscard]] static std::size_t cap_of(const Availability& availability);
  [[nodiscard]] std::size_t cap_of(ModeId mode) const {
    return has_outage(mode) || is_refiling(mode) ? 0 : cap_of(of(mode));
  }

 private:
  struct ModeState {
    Availability availability;
    bool is_in_rules = false;
    bool is_refiling = false;
    bool has_outage = false;
    DatacenterSet outages = 0;
  };

  template <class Id>
  [[nodiscard]] static std::size_t index(Id id) {
    return static_cast<std::size_t>(id);
  }
  void sum_up();

  std::vector<ModeState> modes_{limits::modes};
  std::vector<Availability> datacenters_{limits::datacenters};
  DatacenterSet known_ = 0;
  DatacenterSet in_rules_ = 0;
  DatacenterSet open_ = 0;
  DatacenterSet closed_ = 0;
  std::optional<Time> ticked_at_;
  Duration tick_length_{};
  bool has_closures_ = false;
  bool has_caps_ = false;
  bool has_datacenter_caps_ = false;
};

}  // namespace muster::matching

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "matching/teams/balancer.hpp"
#include "matching/teams/role_assigner.hpp"
#include "matching/teams/team_order.hpp"

namespace muster::matching {

/// The matches that one task's searches made, in flat arrays.
class MatchList {
 public:
  /// One match. Its tickets stand team by team.
  struct View {
    std::span<const buckets::Slot> slots;
    std::span<const std::uint16_t> teams;     ///< By ticket.
    std::span<const RoleId> roles;            ///< By player, if the mode has roles.
    std::span<const Attribute> shared_items;  ///< They point into the rules and the records.
    std::optional<DatacenterId> datacenter;
    DatacenterSet reached;  ///< The data centres that all its tickets could play in.
    bool has_bots;
  };

  /// Evens out the teams, shuffles them, and gives out the roles and the data centre, which is one
  /// of `open`. In a backfill nobody changes teams, and only the newcomers are listed.
  void add(const Mode& mode, const Proposal& proposal, DatacenterSet open);
  void clear();

  [[nodiscard]] std::size_t size() const { return matches_.size(); }
  [[nodiscard]] View operator[](std::size_t match) const;
  /// Those of all matches, in order.
  [[nodiscard]] std::span<const buckets::Slot> slots() const { return slots_; }

  void set_datacenter(std::size_t match, DatacenterId datacenter) {
    matches_[match].datacenter = datacenter;
  }
  /// Marks a match for `sweep`, which removes it.
  void drop(std::size_t match);
  void sweep();

 private:
  struct Range {
    std::size_t begin = 0;
    std::size_t size = 0;
  };
  struct Entry {
    Range slots;
    std::size_t first_team = 0;
    Range roles;
    Range shared_items;
    std::optional<DatacenterId> datacenter{};
    DatacenterSet reached = 0;
    bool has_bots = false;
  };

  [[nodiscard]] DatacenterSet where_bounds_hold(const Formation& formation,
                                                std::span<const Party> parties);
  void shuffle_teams(const Mode& mode, std::span<Party> parties);
  void assign_roles(const Mode& mode, std::span<const Party> parties);
  void name_shared_items(const Mode& mode, std::span<const Party> parties);

  std::vector<Entry> matches_;
  std::vector<buckets::Slot> slots_;
  std::vector<std::uint16_t> teams_;
  std::vector<RoleId> roles_;
  std::vector<Attribute> shared_items_;

  // For the match being added.
  std::vector<const TicketTerms*> tickets_;
  std::vector<const TicketRecord*> records_;
  std::vector<Seat> seats_;
  BoundCheck bounds_;
  Balancer balancer_;
  TeamOrder team_order_;
  RoleAssigner role_assigner_;
};

/// Complete matches of plain tickets, which need nothing but their slots: match by match, and
/// within a match team by team. A team ends when it is full.
using PlainMatchList = std::vector<buckets::Slot>;

}  // namespace muster::matching

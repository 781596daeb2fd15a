#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "matching/draft/arranger.hpp"
#include "matching/draft/scout.hpp"
#include "matching/teams/role_assigner.hpp"

namespace muster::matching {

/// The matches that one task drafted, in flat arrays.
class DraftList {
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

  /// Evens out the teams, and gives out the roles and the data centre, which is one of `open`.
  /// In a backfill nobody changes teams, and only the newcomers are listed.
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

  void cast(const Mode& mode);
  void find_shared_items(const Mode& mode);

  std::vector<Entry> matches_;
  std::vector<buckets::Slot> slots_;
  std::vector<std::uint16_t> teams_;
  std::vector<RoleId> roles_;
  std::vector<Attribute> shared_items_;

  // Of the match being added.
  std::vector<Seat> seats_;
  std::vector<const Card*> cards_;
  std::vector<const TicketRecord*> records_;
  Arranger arranger_;
  RoleAssigner role_assigner_;
};

}  // namespace muster::matching

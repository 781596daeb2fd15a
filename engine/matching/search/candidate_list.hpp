#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/rules/bound_check.hpp"
#include "matching/search/pool_view.hpp"

namespace muster::matching {

/// The tickets that could join some required ones, from the nearest bands outwards. Of each kind it
/// takes little more than one match can use, so its length does not follow that of the queue.
///
/// The nearest in rating are preferred, and in one band the oldest. In a mode with roles some role
/// is nearly always short, so there the oldest among the nearest are preferred.
class CandidateList {
 public:
  enum class Order : std::uint8_t { largest_parties_first, nearest_bands_first };

  struct Query {
    const Formation* formation = nullptr;
    Group required{};                           ///< The first is the anchor.
    std::span<const buckets::Slot> excluded{};  ///< Sorted.
    const Constraints* constraints = nullptr;

    Order order = Order::largest_parties_first;

    /// Parties of one kind can differ in who plays which role. If this is set, it takes as many of
    /// each combination as a match can use, and then counting on the list is exact.
    bool takes_every_combination = false;
    /// Otherwise, it takes at least this many of each kind.
    std::size_t least_of_a_kind = 0;
    /// If set, it leaves out those whom the lists of the required tickets keep from every team.
    bool heeds_lists = false;
    /// If set, it leaves out those who would break a bound with the required tickets in any teams.
    BoundCheck* bounds = nullptr;
    /// If set, it takes only so many whom the bounds cannot tell apart, so that they hide no
    /// others.
    bool limits_equals = false;
    /// If set, the constraints have one data centre, which must be so near each candidate's best.
    std::optional<Latency> most_over_best{};
    /// For backfill: the team of each playing ticket, and by team the seats on offer.
    std::span<const std::size_t> teams{};
    std::span<const std::size_t> open_seats{};
  };

  /// What the query points to must outlive the list.
  void start(PoolView& view, const Query& query);

  /// Reads on until the list looks enough for a match, and is a quarter longer than it last was.
  /// False if there is nothing new that could fill `least_seats`.
  [[nodiscard]] bool grow(std::size_t least_seats);
  /// Reads to the end.
  void complete();

  [[nodiscard]] const Query& query() const { return query_; }
  /// The required tickets, and then the candidates, best first.
  [[nodiscard]] Group tickets() const { return tickets_; }
  [[nodiscard]] bool is_complete() const { return cursors_.empty(); }
  /// Whether it left out tickets because it had many of their kind, and whether any of those might
  /// have brought a combination of roles that makes a match.
  [[nodiscard]] bool is_trimmed() const { return is_trimmed_; }
  [[nodiscard]] bool may_lack_combinations() const { return undercounted_roles_ != 0; }
  /// Whether it left out tickets because the bounds cannot tell them from others.
  [[nodiscard]] bool lacks_equals() const { return equals_left_out_ > 0; }
  /// Queues and tickets looked at since `start`.
  [[nodiscard]] std::size_t steps() const { return steps_; }

 private:
  /// Walks the queues of one kind, from the anchor's band in both directions.
  struct Cursor {
    KindView* kind;
    QueueView* below;  // One past the next.
    QueueView* above;
    // The floors of the bands that can hold a candidate.
    double least_floor;
    double most_floor;
    Points distance;     // To the next band.
    std::size_t usable;  // By one match.
    std::size_t wanted;
    bool is_uniform;  // Any of its tickets can take the place of any other.
  };
  /// The least comes first.
  struct Found {
    __extension__ unsigned __int128 rank;
    const TicketTerms* ticket;
  };

  void open(bool scarce_kinds);
  void open(KindView& kind);
  [[nodiscard]] bool find_scarce();
  [[nodiscard]] bool widen();
  void aim(Cursor& cursor) const;
  void read_next_bands(Cursor& cursor);
  void read(Cursor& cursor, QueueView& queue);
  [[nodiscard]] bool is_wanted(const ViewTicket& ticket);
  [[nodiscard]] bool passes_lists(const ViewTicket& ticket) const;
  [[nodiscard]] bool has_enough_equals(const TicketTerms& ticket);
  [[nodiscard]] Found ranked(const TicketTerms& ticket, Points bands_apart) const;
  [[nodiscard]] bool has_enough_like(const TicketTerms& ticket, std::size_t usable);
  void count(const TicketTerms& ticket);
  [[nodiscard]] bool may_suffice(std::size_t seats, RoleSet plentiful = 0) const;
  void sort();

  PoolView* view_ = nullptr;
  Query query_;
  AvoidIndex required_lists_;
  bool has_roles_ = false;
  bool has_caps_ = false;
  bool is_choosy_ = false;  // Whether `is_wanted` has more to do than to leave the anchor out.
  Requirement scarce_;
  Points home_floor_ = 0;
  std::vector<Cursor> cursors_;
  Points radius_ = 0;
  Points least_radius_ = 0;

  std::vector<Found> found_;
  std::vector<std::pair<std::uint64_t, std::size_t>> combinations_;
  std::vector<std::uint16_t> equals_;  // By a hash of their values. Empty if it takes them all.
  std::size_t equals_left_out_ = 0;
  std::vector<const TicketTerms*> tickets_;

  // Of those found and those required.
  PartyCounts by_size_;
  std::array<std::size_t, limits::roles> for_role_{};
  std::array<std::size_t, limits::factions> for_faction_{};
  Headcounts::ByCap exempt_{};
  std::size_t seats_ = 0;

  std::size_t steps_ = 0;
  bool is_trimmed_ = false;
  RoleSet undercounted_roles_ = 0;  // Those of the parties that it left out.
};

}  // namespace muster::matching

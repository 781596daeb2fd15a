#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "muster/types.hpp"

namespace muster {

namespace matching {
struct TicketRecord;
}

struct Ping {
  DatacenterId datacenter{};
  Latency time{};
};

struct Player {
  PlayerId id{};
  double rating = 0;
  std::string_view payload{};  ///< Any bytes. They come back in every event about the ticket.
  /// The roles that they accept, first choice first. None means any. Those that the mode lacks are
  /// left out, as long as one remains.
  std::span<const RoleId> roles{};
  /// They cannot play in a data centre that is not listed.
  std::span<const Ping> pings{};
  /// Wins in a row, or if negative losses in a row. It is cut to 32,767 either way.
  int streak = 0;
};

struct Attribute {
  std::string_view name{};
  std::string_view value{};
  /// Makes it one player's, by their position in the ticket. For them it hides the ticket's own.
  std::optional<std::size_t> player{};
};

/// A solo player or a whole party that wants a match. Submitting copies all that it points to.
struct TicketRequest {
  ModeId mode{};
  std::span<const Player> players{};
  /// An attribute that is left out has the empty value, which equals only itself.
  std::span<const Attribute> attributes{};
  bool ranked = true;
  /// Frees the ticket from rating windows, its own and the others'. The mode must allow it.
  bool ignore_window = false;
  /// When the wait began. If absent or later than the ticket's admission, it begins then.
  std::optional<Time> queued_at{};
  PartyId party{};
  /// If absent, the number of the ticket's id.
  std::optional<TraceId> trace{};
  std::string_view payload{};  ///< Any bytes. They come back in every event about the ticket.
  /// Players whom it does not face until it has waited `recent_opponent_seconds`.
  std::span<const PlayerId> recent{};
  /// Players with whom it never shares a match.
  std::span<const PlayerId> blocked{};
  /// The party is a whole team, however few they are. The mode must allow it.
  bool no_fill = false;
};

/// A view of a ticket inside the matchmaker, as cheap to copy as a pointer. Whatever hands it out
/// says how long it lives, and the spans and strings that it returns live as long.
class Ticket {
 public:
  [[nodiscard]] TicketId id() const;
  [[nodiscard]] TraceId trace() const;
  [[nodiscard]] PartyId party() const;
  [[nodiscard]] ModeId mode() const;
  [[nodiscard]] bool ranked() const;
  [[nodiscard]] bool ignores_window() const;
  [[nodiscard]] bool no_fill() const;
  [[nodiscard]] Time queued_at() const;

  /// The rating that it is matched by. It means nothing for a ticket whose mode is unknown, and is
  /// 0 for one that no matchmaker has seen.
  [[nodiscard]] double rating() const;

  /// In the order of the request.
  [[nodiscard]] std::span<const PlayerId> players() const;
  /// `index` is a position in `players()`. Throws `std::out_of_range` otherwise.
  [[nodiscard]] Player player(std::size_t index) const;

  /// Empty if the ticket has no such attribute.
  [[nodiscard]] std::string_view attribute(std::string_view name) const;
  /// The player's own, or else the ticket's.
  [[nodiscard]] std::string_view attribute(std::string_view name, std::size_t player) const;
  [[nodiscard]] std::vector<Attribute> attributes() const;

  [[nodiscard]] std::span<const PlayerId> recent() const;
  [[nodiscard]] std::span<const PlayerId> blocked() const;
  [[nodiscard]] std::string_view payload() const;

 private:
  friend struct matching::TicketRecord;
  friend class SavedTicket;
  explicit Ticket(const matching::TicketRecord& record) : record_{&record} {}

  const matching::TicketRecord* record_;
};

/// A ticket that outlives its event. Copies share it, and any thread may read it.
class SavedTicket {
 public:
  explicit SavedTicket(const Ticket& ticket);
  /// For a match that no matchmaker made. Throws `std::invalid_argument` if `enqueue` would refuse
  /// it.
  SavedTicket(const TicketRequest& request, TicketId id);

  // Both live as long as any copy of this.
  [[nodiscard]] Ticket view() const;
  /// All that the ticket was submitted with, and its `queued_at` and `trace`: ready to `requeue`.
  [[nodiscard]] const TicketRequest& request() const;

 private:
  struct Contents;
  std::shared_ptr<const Contents> contents_;
};

}  // namespace muster

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "muster/types.hpp"

namespace muster {

namespace matching {
struct TicketRecord;
}

struct Player {
  PlayerId id{};
  double rating = 0;
  std::string_view payload{};  ///< Any bytes. They come back in every event about the ticket.
};

struct Attribute {
  std::string_view name{};
  std::string_view value{};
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
  [[nodiscard]] Time queued_at() const;

  /// The rating that it is matched by. It is 0 for a ticket whose mode is unknown.
  [[nodiscard]] double rating() const;

  /// In the order of the request.
  [[nodiscard]] std::span<const PlayerId> players() const;
  /// `index` is a position in `players()`. Throws `std::out_of_range` otherwise.
  [[nodiscard]] Player player(std::size_t index) const;

  /// Empty if the ticket has no such attribute.
  [[nodiscard]] std::string_view attribute(std::string_view name) const;
  [[nodiscard]] std::string_view payload() const;

 private:
  friend struct matching::TicketRecord;
  explicit Ticket(const matching::TicketRecord& record) : record_{&record} {}

  const matching::TicketRecord* record_;
};

}  // namespace muster

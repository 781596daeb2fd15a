#pragma once

#include <span>
#include <vector>

#include "traffic/traffic.hpp"

namespace muster::cli {

/// Builds the request of an arrival, and holds what that points to.
class Submission {
 public:
  /// A player of the arrival who is in a running match.
  struct Seated {
    std::size_t position = 0;
    std::optional<RoleId> role{};
  };

  /// Each is valid until the next call. The ticket's trace is `number`.
  [[nodiscard]] const TicketRequest& of(const Traffic& traffic, const Arrival& ticket,
                                        std::size_t number);
  /// With only `seated`, which must outlive the request.
  [[nodiscard]] const TicketRequest& of(const Traffic& traffic, const Arrival& ticket,
                                        std::size_t number, std::span<const Seated> seated);

 private:
  void start(const Traffic& traffic, const Arrival& arrival);
  void add(const Traffic& traffic, const Arrival& arrival, std::size_t position);
  const TicketRequest& finish(const Arrival& arrival, std::size_t number);

  TicketRequest request_;
  std::vector<Player> players_;
  std::vector<Attribute> attributes_;
  std::vector<PlayerId> recent_;
  std::vector<PlayerId> blocked_;
};

}  // namespace muster::cli

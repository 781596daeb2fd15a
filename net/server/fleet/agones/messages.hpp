#pragma once

#include <span>
#include <string>

#include "server/config/settings.hpp"
#include "server/schema/id_translation.hpp"

/// What Agones's allocator service is sent, and what it answers.
namespace muster::net::agones {

inline constexpr std::string_view allocation_path = "/gameserverallocation";

struct Fault {
  std::string reason;
};

/// The first that fits the match, or null.
[[nodiscard]] const AgonesFleet* fleet_for(std::span<const AgonesFleet> fleets,
                                           const wire::ServerRequested& match);

/// Kubernetes's rule.
[[nodiscard]] bool is_label_value(std::string_view text);

/// The body of a request, or why there can be none. It first selects the server that is labelled
/// with `label` already, so asking again finds the one whose reply was lost.
[[nodiscard]] Result<std::string, Fault> request_for(const AgonesFleet& fleet,
                                                     const wire::ServerRequested& match,
                                                     const std::string& label,
                                                     schema::IdOfNumber id_of_number);

/// From the body of a 200, or why that has none.
[[nodiscard]] Result<Endpoint, Fault> endpoint_in(std::string_view reply,
                                                  const std::string& port_name);

}  // namespace muster::net::agones

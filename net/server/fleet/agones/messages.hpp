#pragma once

#include <span>
#include <string>

#include "server/config/settings.hpp"
#include "server/schema/id_translation.hpp"

/// What Agones's allocator service is sent, and what it answers.
namespace muster::net::agones {

inline constexpr std::string_view allocation_path = "/gameserverallocation";

struct Request {
  const AgonesFleet* fleet = nullptr;
  std::string body{};
};

struct Fault {
  std::string reason;
};

/// Kubernetes's rule.
[[nodiscard]] bool is_label_value(std::string_view text);

/// To the first fleet that fits the match. It first selects the server that is labelled with
/// `label` already, so asking again finds the one whose reply was lost.
[[nodiscard]] Result<Request, Fault> request_for(std::span<const AgonesFleet> fleets,
                                                 const wire::ServerRequested& match,
                                                 const std::string& label,
                                                 schema::IdOfNumber id_of_number);

/// Why some of the rules' matches could never be asked for.
[[nodiscard]] std::vector<std::string> doubts_about(std::span<const AgonesFleet> fleets,
                                                    const Rules& rules);

/// From the body of a 200, or why that has none.
[[nodiscard]] Result<Endpoint, Fault> endpoint_in(std::string_view reply,
                                                  const std::string& port_name);

}  // namespace muster::net::agones

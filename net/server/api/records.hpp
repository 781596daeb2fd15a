#pragma once

#include "server/schema/type.hpp"

/// The records that only the JSON API has: see docs/api.md.
namespace muster::net::api {

struct Error {
  Code code{};
  std::string message{};
  std::optional<std::string> place{};
  std::optional<std::uint32_t> retry_ms{};
  std::optional<std::string> address{};

  MUSTER_FIELDS(code, message, place, retry_ms, address);
};

enum class TicketStatus : std::uint8_t {
  waiting,
  matched,
  ready_check,
  assigned,
  released,
  cancelled,
  timed_out,
  withdrawn,
  forgotten
};

struct JoinToken {
  PlayerId player{};
  std::string token{};

  MUSTER_FIELDS(player, token);
};

struct TicketAssignment {
  std::string address{};
  std::uint16_t port = 0;
  std::vector<JoinToken> tokens{};

  MUSTER_FIELDS(address, port, tokens);
};

struct TicketState {
  TicketId id{};
  TicketStatus status{};
  std::string mode{};
  std::vector<wire::PlayerInfo> players{};
  std::uint32_t waited_ms = 0;
  std::optional<std::string> traceparent{};
  TicketId requeued_as{};
  std::optional<wire::Match> match{};
  std::optional<TicketAssignment> assignment{};
  std::optional<Code> code{};
  std::optional<std::string> reason{};

  MUSTER_FIELDS(id, status, mode, players, waited_ms, traceparent, requeued_as, match, assignment,
                code, reason);
};

struct GetTicket {
  TicketId id{};
  double wait_seconds = 0;
  TicketStatus wait_while{};

  MUSTER_FIELDS(id, wait_seconds, wait_while);
};

struct CancelTicket {
  wire::Key key{};
  TicketId id{};

  MUSTER_FIELDS(key, id);
};

/// On the wire, it is a `wire::SetProfile` without a profile.
struct EraseProfile {
  static constexpr std::uint16_t type = wire::SetProfile::type;
  using Reply = wire::Outcome;

  wire::Key key{};
  PlayerId player{};

  MUSTER_FIELDS(key, player);
};

struct StreamEvents {
  std::string subscription{};
  bool is_shared = false;
  std::string types{};
  std::uint32_t window = 0;
  std::string last_event_id{};

  MUSTER_FIELDS(subscription, is_shared, types, window, last_event_id);
};

struct AcknowledgeEvents {
  std::string subscription{};
  std::vector<std::uint64_t> sequences{};

  MUSTER_FIELDS(subscription, sequences);
};

}  // namespace muster::net::api

template <>
inline constexpr std::string_view muster::net::schema::names_of<muster::net::api::TicketStatus> =
    "waiting, matched, ready_check, assigned, released, cancelled, timed_out, withdrawn, forgotten";

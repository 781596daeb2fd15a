#pragma once

#include "muster/wire/changes.hpp"
#include "server/service/state.hpp"

namespace muster::net {

/// Handles one frame, and writes its answer to the session. It may end the session.
void handle(State& state, Session& session, const wire::Frame& frame);
/// For a request of that type. A question keeps none.
[[nodiscard]] PlayerIds::Use use_of_ids(std::uint16_t type);
/// Before a session is destroyed.
void forget(State& state, Session& session);

// In ticket_requests.cpp.
[[nodiscard]] Answer<wire::Outcomes> answer(State& state, const wire::Enqueue& request);
[[nodiscard]] Answer<wire::Outcomes> answer(State& state, const wire::Cancels& request);

// In questions.cpp.
[[nodiscard]] Answer<wire::Page> answer(State& state, const wire::List& request);
[[nodiscard]] wire::Status status_without_metrics(State& state);
[[nodiscard]] Answer<wire::Status> answer(State& state, const wire::GetStatus& request);
[[nodiscard]] Answer<wire::Explanation> answer(State& state, const wire::Explain& request);
[[nodiscard]] Answer<wire::WaitEstimate> answer(State& state, const wire::Estimate& request);
[[nodiscard]] Answer<wire::Location> answer(State& state, const wire::Locate& request);
[[nodiscard]] Answer<wire::Profile> answer(State& state, const wire::GetProfile& request);
[[nodiscard]] Answer<wire::RulesText> answer(State& state, const wire::GetRules& request);
/// Throws `schema::BadInput`.
[[nodiscard]] Answer<wire::Identities> answer(State& state, const wire::Identify& request);

// In history_requests.cpp.
[[nodiscard]] Answer<wire::PastMatch> answer(State& state, const wire::GetMatch& request);
/// Throws `schema::BadInput`.
[[nodiscard]] Answer<wire::PastMatches> answer(State& state, const wire::FindMatches& request);
/// From the latest events, or else the latest matches of the history.
[[nodiscard]] std::optional<wire::LastTicket> last_ticket_of(const State& state, PlayerId player,
                                                             const std::string& id);

// These are called once for each idempotency key. In ticket_requests.cpp, party_requests.cpp,
// game_requests.cpp and admin_requests.cpp.
[[nodiscard]] wire::Outcome perform(State& state, const wire::Cancel& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::Update& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::PartyAction& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::Answer& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::EndGame& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::Penalise& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::Offer& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::RecordGame& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::AssignServer& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::ReportPlayer& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::ReplaceRules& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::SetAvailability& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::SetCooldown& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::SetPenalties& request);
[[nodiscard]] wire::Outcome perform(State& state, const wire::SetProfile& request);
/// Throws `schema::BadInput`.
[[nodiscard]] wire::Outcome perform(State& state, const wire::ErasePlayer& request);

template <class Request>
[[nodiscard]] wire::Outcome perform_once(State& state, const Request& request) {
  if (const auto first = state.keys.recall(request.key, state.now, KeyMemory::Room::all))
    return *first;
  wire::Outcome outcome = perform(state, request);
  state.remember(request.key, outcome);
  // So that the next request sees the tickets that this one has cancelled or returned.
  state.hub.admit(state.now);
  return outcome;
}

}  // namespace muster::net

#include "server/api/routes.hpp"

#include "muster/replicated_list.hpp"

namespace muster::net::api {
namespace {

using schema::type_of;

template <class Request>
Route passed_on(std::string_view method, std::string_view path, std::string_view name,
                std::string_view summary) {
  return {
      method,       path, name, summary, &type_of<Request>(), &type_of<typename Request::Reply>(),
      Request::type};
}

Route with(std::string_view field, std::string_view value, Route route) {
  route.fixed = {field, value};
  return route;
}

Route list(std::string_view what, std::string_view path, std::string_view name,
           std::string_view summary) {
  return with("what", what, passed_on<wire::List>("GET", path, name, summary));
}

std::vector<Route> all_routes() {
  using enum Route::Action;
  const schema::Type* const ticket = &type_of<TicketState>();
  return {
      {"POST", "/v1/tickets", "createTicket", "Queue a player or a party", &type_of<wire::Ticket>(),
       ticket, wire::Enqueue::type, create_ticket},
      {"GET", "/v1/tickets/{id}", "getTicket", "Read a ticket, or wait until its status changes",
       &type_of<GetTicket>(), ticket, 0, get_ticket},
      {"DELETE", "/v1/tickets/{id}", "cancelTicket", "Cancel a waiting ticket",
       &type_of<CancelTicket>(), ticket, wire::Cancels::type, cancel_ticket},
      list("tickets", "/v1/tickets", "listTickets", "List the waiting tickets"),
      passed_on<wire::Enqueue>("POST", "/v1/batch/tickets", "createTickets",
                               "Queue up to 4,096 tickets"),
      passed_on<wire::Cancels>("POST", "/v1/batch/cancels", "cancelTickets",
                               "Cancel the tickets of up to 4,096 players"),

      passed_on<wire::Locate>("GET", "/v1/players/{player}", "locatePlayer",
                              "Say where a player is"),
      passed_on<wire::Update>("PATCH", "/v1/players/{player}/ticket", "updateTicket",
                              "Change a player's part of a waiting ticket"),
      passed_on<wire::Explain>("GET", "/v1/players/{player}/explanation", "explainWait",
                               "Say why a player waits"),
      passed_on<wire::Penalise>("POST", "/v1/players/{player}/penalties", "penalisePlayer",
                                "Give a player the next cooldown"),
      passed_on<wire::SetCooldown>("PUT", "/v1/players/{player}/cooldown", "setCooldown",
                                   "Set or lift a player's cooldown"),
      passed_on<wire::GetProfile>("GET", "/v1/players/{player}/profile", "getProfile",
                                  "Read a player's ratings"),
      passed_on<wire::SetProfile>("PUT", "/v1/players/{player}/profile", "setProfile",
                                  "Replace a player's ratings"),
      passed_on<EraseProfile>("DELETE", "/v1/players/{player}/profile", "eraseProfile",
                              "Erase a player's ratings"),
      passed_on<wire::FindMatches>("GET", "/v1/players/{player}/matches", "findMatches",
                                   "Search the history for a player's matches"),
      passed_on<wire::ErasePlayer>("DELETE", "/v1/players/{player}", "erasePlayer",
                                   "Erase all that the server knows of a player"),
      passed_on<wire::Identify>("POST", "/v1/identities", "identifyPlayers",
                                "Translate text ids to the engine's numbers, and back"),

      list("parties", "/v1/parties", "listParties", "List the parties"),
      passed_on<wire::PartyAction>("POST", "/v1/parties/actions", "actInParty",
                                   "Create, join, change or queue a party"),

      list("matches", "/v1/matches", "listMatches", "List the matches that the lobby holds"),
      passed_on<wire::GetMatch>("GET", "/v1/matches/{match}", "getMatch",
                                "Say who played in a match, and why it was made"),
      with("checks_match", "true",
           passed_on<wire::Answer>("POST", "/v1/matches/{match}/answers", "answerMatch",
                                   "Accept, decline or leave a match")),
      passed_on<wire::AssignServer>("POST", "/v1/matches/{match}/server", "assignServer",
                                    "Answer a request for a game server"),
      passed_on<wire::ReportPlayer>("POST", "/v1/matches/{match}/reports", "reportPlayer",
                                    "Say that a player has joined, left or been eliminated"),
      passed_on<wire::EndGame>("POST", "/v1/matches/{match}/end", "endGame",
                               "End a game of the lobby's, with its result"),
      passed_on<wire::Offer>("PUT", "/v1/matches/{match}/offer", "offerSeats",
                             "Offer the open seats of a game of your own"),
      passed_on<wire::RecordGame>("PUT", "/v1/matches/{match}/result", "recordGame",
                                  "Rate a game of your own, or correct a result"),

      {"GET", "/v1/events", "streamEvents", "Stream events", &type_of<StreamEvents>(), nullptr,
       wire::Subscribe::type, stream_events},
      {"POST", "/v1/events/ack", "acknowledgeEvents", "Acknowledge a subscription's events",
       &type_of<AcknowledgeEvents>(), &type_of<wire::Nothing>(), 0, acknowledge},
      {"GET", "/v1/watch", "watchList",
       "Stream the changes to the queue counts, a party or a match", &type_of<wire::Watch>(),
       nullptr, wire::Watch::type, watch},

      passed_on<wire::GetStatus>("GET", "/v1/status", "getStatus",
                                 "Read the counts, outages and metrics"),
      passed_on<wire::Estimate>("GET", "/v1/estimate", "estimateWait", "Estimate a wait"),
      passed_on<wire::GetRules>("GET", "/v1/rules", "getRules", "Read the rules"),
      passed_on<wire::ReplaceRules>("PUT", "/v1/rules", "replaceRules", "Put new rules in force"),
      passed_on<wire::SetAvailability>("PUT", "/v1/availability", "setAvailability",
                                       "Open, pause, cap or close a mode or a data centre"),
      passed_on<wire::SetPenalties>("PUT", "/v1/penalties", "setPenalties",
                                    "Switch all penalties on or off"),
  };
}

/// Removes it from `path`, with the slash before it.
std::string_view take_segment(std::string_view& path) {
  const std::string_view segment = path.substr(0, path.find('/', 1));
  path.remove_prefix(segment.size());
  return segment;
}

}  // namespace

bool Route::has_in_path(std::string_view field) const {
  return path.find('{' + std::string{field} + '}') != std::string_view::npos;
}

std::optional<NamedTexts> Route::match(std::string_view requested) const {
  NamedTexts fields;
  for (std::string_view pattern = path; !pattern.empty();) {
    const std::string_view wanted = take_segment(pattern);
    const std::string_view given = take_segment(requested);
    if (wanted.ends_with('}') && given.size() > 1) {
      fields.emplace_back(wanted.substr(2, wanted.size() - 3), percent_decoded(given.substr(1)));
    } else if (wanted != given) {
      return std::nullopt;
    }
  }
  return requested.empty() ? std::optional{std::move(fields)} : std::nullopt;
}

std::span<const Route> routes() {
  static const std::vector<Route> all = all_routes();
  return all;
}

const schema::Type& delta_of(wire::Watch::Of list) {
  if (list == wire::Watch::Of::queues) return type_of<ListDelta<wire::ModeCount>>();
  return list == wire::Watch::Of::party ? type_of<ListDelta<wire::Member>>()
                                        : type_of<ListDelta<wire::Seat>>();
}

}  // namespace muster::net::api

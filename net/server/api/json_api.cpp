#include "server/api/json_api.hpp"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "base/address.hpp"
#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "server/api/openapi.hpp"
#include "server/api/request_reader.hpp"
#include "server/api/responses.hpp"
#include "server/observe/monitor.hpp"
#include "server/schema/json_writer.hpp"
#include "server/service/requests.hpp"

namespace muster::net::api {
namespace {

constexpr std::string_view openapi_path = "/v1/openapi.json";
constexpr double longest_wait_s = 60;
// Each lane of open requests gets one in so many parts of the time.
constexpr int parts_for_gateways = 5;
constexpr int parts_for_listeners = 20;
/// About 20 ms of work.
constexpr std::uint64_t events_per_maintenance = 32'768;

bool needs_no_key(const HttpRequest& request) {
  return request.method == "GET" &&
         (request.path == openapi_path || request.path == "/healthz" || request.path == "/readyz");
}

std::string bearer_of(const HttpRequest& request) {
  return request.credentials("Bearer").value_or("");
}

// Browsers set these, and a page cannot keep them from it. "none" is the address bar.
bool is_from_a_page(const HttpRequest& request) {
  return request.header("origin") || request.header("sec-fetch-site").value_or("none") != "none";
}

HttpResponse without_a_route(const HttpRequest& request) {
  std::vector<std::string_view> methods;
  for (const Route& route : routes()) {
    if (route.match(request.path)) methods.push_back(route.method);
  }
  if (methods.empty())
    return error_response(
        failure(Code::unknown_request, "there is no such route: see /v1/openapi.json"));
  const std::string allowed = fmt::format("{}", fmt::join(methods, ", "));
  HttpResponse response =
      error_response(failure(Code::unknown_request, "this route takes " + allowed), 405);
  response.headers.emplace_back("Allow", allowed);
  return response;
}

}  // namespace

class JsonApi::TicketPoll final : public OpenRequest {
 public:
  TicketPoll(JsonApi& api, HttpExchange& its_exchange, const GetTicket& request)
      : OpenRequest{its_exchange},
        api_{api},
        request_{request},
        until_{steady_now() + std::chrono::duration_cast<Duration>(
                                  std::chrono::duration<double>{request.wait_seconds})} {}

  Progress advance(Time now) override {
    const TicketState ticket = api_.tickets_.find(request_.id);
    if (ticket.status == request_.wait_while && ticket.status != TicketStatus::forgotten &&
        now < until_)
      return Progress::up_to_date;
    exchange.respond(api_.response_for(ticket));
    return Progress::finished;
  }

  void end(const wire::Outcome& cause) override { exchange.respond(error_response(cause)); }

 private:
  JsonApi& api_;
  const GetTicket request_;
  const Time until_;
};

JsonApi::JsonApi(State& state, const std::function<void(Time)>& wake_at)
    : state_{state},
      own_host_{HostPort::parse(state.settings.api).host},
      open_{{{parts_for_gateways, wake_at}, {parts_for_listeners, wake_at}}} {}

std::optional<HttpResponse> JsonApi::objection_to(const HttpRequest& head) {
  if (needs_no_key(head)) {
    const bool has_body =
        head.header("transfer-encoding") || head.header("content-length").value_or("0") != "0";
    return has_body ? std::optional{error_response(invalid("this route takes no body"))}
                    : std::nullopt;
  }
  const AccessKeys& keys = state_.settings.keys;
  if (!keys.scope_of_backend(bearer_of(head)))
    return error_response(
        failure(Code::unauthorised, "give a backend or admin key, as Authorization: Bearer KEY"));
  if (!keys.guards_backends() && (is_from_a_page(head) || !head.is_for_this_machine(own_host_)))
    return error_response(failure(
        Code::forbidden, "without keys, it answers no web page, no proxy and no other host name"));
  return std::nullopt;
}

HttpResponse JsonApi::response_for(const HttpFault& fault) {
  if (fault.status == 503)
    return error_response(failure(Code::busy, fault.message, std::chrono::seconds{1}),
                          fault.status);
  return error_response(
      failure(fault.status == 408 ? Code::too_slow : Code::invalid_request, fault.message),
      fault.status);
}

void JsonApi::serve(HttpExchange& exchange, const HttpRequest& request) try {
  if (needs_no_key(request))
    return exchange.respond(request.path == openapi_path
                                ? HttpResponse{200, openapi_document(), json_media_type}
                                : answer_probe(state_, request.path).value());
  if (state_.absence) return exchange.respond(refer_to_owner(request));
  if (!request.body.empty() &&
      !absl::StartsWithIgnoreCase(request.header("content-type").value_or(""), "application/json"))
    return exchange.respond(
        error_response(invalid("a body needs the header Content-Type: application/json"), 415));

  for (const Route& route : routes()) {
    const std::optional<NamedTexts> in_path =
        route.method == request.method ? route.match(request.path) : std::nullopt;
    if (in_path)
      return perform({exchange, route, bearer_of(request),
                      read_request(route, *in_path, request, state_.player_ids)});
  }
  exchange.respond(without_a_route(request));
} catch (const schema::BadInput& fault) {
  exchange.respond(error_response(fault.cause, 0, fault.place));
}

HttpResponse JsonApi::refer_to_owner(const HttpRequest& request) const {
  wire::Outcome cause = *state_.absence;
  cause.address = state_.owners_api;
  if (cause.address.empty() || !request.path.starts_with('/')) return error_response(cause);
  cause.message = "the shard's owner is " + cause.address;
  HttpResponse response = error_response(cause, 307);
  response.headers.emplace_back("Location", cause.address + request.target);
  return response;
}

void JsonApi::perform(const Call& call) {
  switch (call.route.action) {
    case Route::Action::frame:
      return pass_on(call);
    case Route::Action::create_ticket:
      return create_ticket(call);
    case Route::Action::get_ticket:
      return get_ticket(call);
    case Route::Action::cancel_ticket:
      return cancel_ticket(call);
    case Route::Action::stream_events:
      return stream_events(call);
    case Route::Action::acknowledge:
      return acknowledge(call);
    case Route::Action::watch:
      return keep_open(
          call, Lane::listeners,
          streams_.open(call.exchange, wire::decode<wire::Watch>(call.fields).value()));
  }
}

std::string_view JsonApi::ask_service(const Call& call, std::string_view body) {
  // The key may have been withdrawn while the body came.
  session_.scope = state_.settings.keys.scope_of_backend(call.access_key);
  if (!session_.scope)
    throw schema::BadInput{failure(Code::unauthorised, "the access key has been withdrawn")};
  session_.output.clear();
  handle(state_, session_, {call.route.frame_type, 1, body});
  assert(!session_.ending);

  wire::detail::Reader reader{std::string_view{session_.output}.substr(sizeof(std::uint32_t))};
  wire::Frame reply;
  reader.get(reply.type);
  reader.get(reply.id);
  if (reply.type == wire::error_type || call.route.reply == &schema::type_of<wire::Outcome>()) {
    wire::Outcome outcome = wire::decode<wire::Outcome>(reader.rest()).value();
    if (!outcome.is_success()) throw schema::BadInput{std::move(outcome)};
  }
  return reader.rest();
}

template <class Batch>
std::uint64_t JsonApi::ask_for_one(const Call& call, const Batch& batch) {
  std::string body;
  wire::encode(batch, body);
  wire::Outcome outcome =
      wire::decode<wire::Outcomes>(ask_service(call, body)).value().outcomes.at(0);
  if (!outcome.is_success()) throw schema::BadInput{std::move(outcome)};
  return outcome.id;
}

void JsonApi::pass_on(const Call& call) {
  HttpResponse response{.type = json_media_type};
  schema::append_json(*call.route.reply, ask_service(call, call.fields), state_.player_ids,
                      response.body);
  response.body += '\n';
  call.exchange.respond(response);
}

void JsonApi::create_ticket(const Call& call) {
  wire::Enqueue batch;
  batch.tickets.push_back(wire::decode<wire::Ticket>(call.fields).value());
  const std::uint64_t id = ask_for_one(call, batch);
  // A key can outlast its ticket.
  call.exchange.respond({201,
                         schema::to_json(tickets_.find(TicketId{id}), state_.player_ids) + '\n',
                         json_media_type,
                         {{"Location", "/v1/tickets/" + std::to_string(id)}}});
}

void JsonApi::get_ticket(const Call& call) {
  const GetTicket request = wire::decode<GetTicket>(call.fields).value();
  if (request.wait_seconds < 0 || request.wait_seconds > longest_wait_s)
    throw schema::BadInput{invalid("must be from 0 to 60"), "wait_seconds"};
  auto poll = std::make_unique<TicketPoll>(*this, call.exchange, request);
  if (poll->advance(steady_now()) != OpenRequest::Progress::finished)
    keep_open(call, Lane::gateways, std::move(poll));
}

void JsonApi::cancel_ticket(const Call& call) {
  const auto [key, id] = wire::decode<CancelTicket>(call.fields).value();
  TicketState ticket = tickets_.find(id);
  if (ticket.status == TicketStatus::waiting) {
    ask_for_one(
        call, wire::Cancels{{{key, ticket.players.front().id, std::max(id, ticket.requeued_as)}}});
    ticket = tickets_.find(id);
  }
  if (ticket.status == TicketStatus::cancelled || ticket.status == TicketStatus::forgotten)
    return call.exchange.respond(response_for(ticket));
  const std::string_view status = schema::type_of<TicketStatus>().choices[number_of(ticket.status)];
  call.exchange.respond(
      error_response(failure(Code::not_queued,
                             fmt::format("it is too late, as the ticket's status is {}", status)),
                     409));
}

void JsonApi::stream_events(const Call& call) {
  const StreamEvents request = wire::decode<StreamEvents>(call.fields).value();
  keep_open(call, request.subscription.empty() ? Lane::listeners : Lane::gateways,
            streams_.open(call.exchange, request));
}

void JsonApi::acknowledge(const Call& call) {
  const auto [subscription, sequences] = wire::decode<AcknowledgeEvents>(call.fields).value();
  if (!state_.subscriptions.acknowledge(subscription, sequences, state_.now))
    return call.exchange.respond(
        error_response(failure(Code::unknown_name, "there is no such subscription"), 404));
  call.exchange.respond({200, "{}\n", json_media_type});
}

void JsonApi::keep_open(const Call& call, Lane lane, std::unique_ptr<OpenRequest> request) {
  request->access_key = call.access_key;
  open_.at(number_of(lane)).add(std::move(request));
}

HttpResponse JsonApi::response_for(const TicketState& ticket) const {
  if (ticket.status == TicketStatus::forgotten)
    return error_response(
        failure(Code::no_such_ticket, "there is no such ticket, or it ended too long ago"));
  return {200, schema::to_json(ticket, state_.player_ids) + '\n', json_media_type};
}

void JsonApi::advance(bool has_news) {
  const bool has_events = std::exchange(events_seen_, state_.events.end()) != state_.events.end();
  for (OpenRequests& lane : open_) {
    if (has_events || has_news) lane.note_news();
    lane.advance();
  }
}

// Deltas, deadlines and answers to a ready check come without an event.
void JsonApi::maintain() {
  tickets_.follow_events(events_per_maintenance);
  for (OpenRequests& lane : open_) lane.note_news();
}

void JsonApi::review_keys() {
  const auto cause_for = [this](const std::string& key) -> std::optional<wire::Outcome> {
    if (state_.settings.keys.scope_of_backend(key)) return std::nullopt;
    return failure(Code::unauthorised, "the access key has been withdrawn");
  };
  for (OpenRequests& lane : open_) lane.end_if(cause_for);
}

void JsonApi::end_all(const wire::Outcome& cause) {
  for (OpenRequests& lane : open_)
    lane.end_if([&cause](const std::string& /*key*/) { return cause; });
}

}  // namespace muster::net::api

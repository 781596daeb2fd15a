#pragma once

#include "server/api/open_requests.hpp"
#include "server/api/routes.hpp"
#include "server/api/streams.hpp"
#include "server/api/ticket_states.hpp"

namespace muster::net::api {

inline constexpr std::size_t most_body_bytes = wire::most_request_bytes;

/// Serves docs/api.md from one state. It turns JSON into the frames of the binary protocol and
/// back, so the service cannot tell the two apart.
class JsonApi final : public HttpHandler {
 public:
  /// `wake_at` asks for a call of `advance`.
  JsonApi(State& state, const std::function<void(Time)>& wake_at);

  [[nodiscard]] std::optional<HttpResponse> objection_to(const HttpRequest& head) override;
  void serve(HttpExchange& exchange, const HttpRequest& request) override;
  [[nodiscard]] HttpResponse response_for(const HttpFault& fault) override;
  void note_drained(HttpExchange& exchange) override {
    for (OpenRequests& lane : open_) lane.note_drained(exchange);
  }
  void forget(HttpExchange& exchange) override {
    for (OpenRequests& lane : open_) lane.forget(exchange);
  }

  /// Writes to streams and answers polls. `has_news` if the service has written to any session.
  void advance(bool has_news);
  /// Call it several times a second.
  void maintain();
  /// Ends the open requests whose keys have been withdrawn.
  void review_keys();
  void end_all(const wire::Outcome& cause);

 private:
  class TicketPoll;
  /// Gateways act on what their polls and subscriptions bring, so listeners must not make those
  /// late.
  enum class Lane : std::uint8_t { gateways, listeners };
  /// One request on its way to its response.
  struct Call {
    HttpExchange& exchange;
    const Route& route;
    std::string access_key;
    std::string fields;
  };

  [[nodiscard]] HttpResponse refer_to_owner(const HttpRequest& request) const;
  void perform(const Call& call);
  void pass_on(const Call& call);
  void create_ticket(const Call& call);
  void get_ticket(const Call& call);
  void cancel_ticket(const Call& call);
  void stream_events(const Call& call);
  void acknowledge(const Call& call);
  void keep_open(const Call& call, Lane lane, std::unique_ptr<OpenRequest> request);

  /// The body of the service's reply, which lives until the next. Throws `schema::BadInput` for an
  /// error.
  [[nodiscard]] std::string_view ask_service(const Call& call, std::string_view body);
  /// The id in the outcome of a batch of one. Throws `schema::BadInput` for a refusal.
  template <class Batch>
  std::uint64_t ask_for_one(const Call& call, const Batch& batch);
  [[nodiscard]] HttpResponse response_for(const TicketState& ticket) const;

  State& state_;
  const std::string own_host_;
  Session session_;
  TicketStates tickets_{state_};
  Streams streams_{state_};
  std::array<OpenRequests, 2> open_;  // By lane.
  std::uint64_t events_seen_ = 0;
};

}  // namespace muster::net::api

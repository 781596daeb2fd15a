#include "server/service/requests.hpp"

#include <algorithm>
#include <type_traits>

#include "server/schema/field_reader.hpp"
#include "server/schema/id_translation.hpp"

namespace muster::net {
namespace {

/// One request on its way to its answer.
struct Exchange {
  /// False if it is of none of these types.
  template <class... Requests>
  [[nodiscard]] bool serve_any() const {
    return ((frame.type == Requests::type && (serve<Requests>(), true)) || ...);
  }

  template <class Request>
  void serve() const {
    if (Request::type >= wire::first_admin_type && session.scope != Scope::admin)
      return refuse(failure(Code::forbidden, "that needs an administrator's key"));
    const std::optional<std::string> translated =
        session.text_ids == nullptr ? std::nullopt
                                    : std::optional{with_numbers(schema::type_of<Request>())};
    const auto request = decode<Request>(translated ? *translated : frame.body);
    if (!request) throw schema::Malformed{};
    respond(*request);
  }

  template <class Request>
  [[nodiscard]] auto decode(std::string_view body) const {
    if constexpr (std::is_same_v<Request, wire::Enqueue>) {
      return state.enqueue_decoder.decode(body);
    } else {
      return wire::decode<Request>(body);
    }
  }

  [[nodiscard]] std::string with_numbers(const schema::Type& request) const {
    std::string fields;
    schema::to_numbers(request, frame.body,
                       PlayerIds::Translator{state.player_ids, use_of_ids(frame.type)}, fields);
    return fields;
  }

  void respond(const wire::Hello& hello) const {
    if (session.scope) return refuse(invalid("the connection has said hello before"));
    if (hello.version == 0) return end(Code::unsupported_version, "the server speaks version 1");
    session.scope = state.settings.keys.scope_of_backend(hello.access_key);
    if (!session.scope) return end(Code::unauthorised, "the access key is missing or wrong");
    if (const auto elsewhere = objection_to(hello.shard)) return session.end(*elsewhere, frame.id);
    session.access_key = hello.access_key;
    if (hello.id_form == wire::Hello::IdForm::text) session.text_ids = &state.player_ids;
    reply<wire::Welcome>(wire::Welcome{std::min(hello.version, wire::version), state.epochs.present,
                                       session.scope == Scope::admin, state.game_servers != nullptr,
                                       state.recorder != nullptr ? state.epochs.first : 0,
                                       session.text_ids != nullptr});
  }

  // A server that is in no cluster serves whichever shard is asked for.
  [[nodiscard]] std::optional<wire::Outcome> objection_to(const std::string& shard) const {
    const std::string& ours = state.settings.storage.shard;
    if (shard.empty() || ours.empty() || shard == ours) return state.absence;
    wire::Outcome elsewhere = failure(Code::not_owner, "this address serves the shard " + ours);
    if (const auto other = state.settings.other_shards.find(shard);
        other != state.settings.other_shards.end())
      elsewhere.address = other->second;
    return elsewhere;
  }

  void respond(const wire::Echo& /*request*/) const { reply<wire::Nothing>(wire::Nothing{}); }
  void respond(const wire::Subscribe& request) const {
    reply(state.subscriptions.join(session, request));
  }
  void respond(const wire::Ack& ack) const {
    state.subscriptions.acknowledge(session, ack.sequence, state.now);
  }
  void respond(const wire::Watch& request) const {
    reply(state.watches.add(session, frame.id, request));
  }
  void respond(const wire::Unwatch& request) const {
    reply(state.watches.remove(session, request.watch));
  }

  template <class Request>
  void respond(const Request& request) const {
    if constexpr (requires { request.key; }) {
      wire::append_frame(session.output, wire::reply_type, frame.id, perform_once(state, request));
    } else {
      reply(answer(state, request));
    }
  }

  template <class Body>
  void reply(const Answer<Body>& body) const {
    body ? session.send(wire::reply_type, frame.id, body.value()) : refuse(body.error());
  }

  void refuse(const wire::Outcome& error) const {
    if (frame.id == 0) return session.end(error);
    wire::append_frame(session.output, wire::error_type, frame.id, error);
  }

  void end(Code code, const char* message) const { session.end(failure(code, message), frame.id); }

  State& state;
  Session& session;
  const wire::Frame& frame;
};

}  // namespace

void handle(State& state, Session& session, const wire::Frame& frame) {
  using namespace wire;
  const Exchange exchange{state, session, frame};
  if (!session.scope && frame.type != Hello::type)
    return exchange.end(Code::malformed_frame, "the first frame must be hello");
  try {
    const bool is_known =
        exchange.serve_any<Enqueue, Ack, Cancels, Hello, Subscribe, List, Echo, Update>() ||
        exchange.serve_any<GetStatus, Explain, Estimate, Locate, GetProfile, Identify, Watch,
                           Unwatch, GetRules, GetMatch, FindMatches>() ||
        exchange.serve_any<PartyAction, wire::Answer, EndGame, Penalise, wire::Offer, RecordGame,
                           AssignServer, ReportPlayer>() ||
        exchange.serve_any<ReplaceRules, SetAvailability, SetCooldown, SetPenalties, SetProfile,
                           ErasePlayer>();
    if (!is_known)
      exchange.refuse(failure(Code::unknown_request,
                              "the server knows no request of type " + std::to_string(frame.type)));
  } catch (const schema::Malformed& fault) {
    exchange.end(Code::malformed_frame, fault.what());
  } catch (const schema::BadInput& fault) {
    exchange.refuse(fault.cause);
  }
}

PlayerIds::Use use_of_ids(std::uint16_t type) {
  const bool is_question = type >= wire::GetStatus::type && type < wire::PartyAction::type;
  return {.keeps = !is_question};
}

void forget(State& state, Session& session) {
  state.subscriptions.leave(session, state.now);
  state.watches.leave(session);
}

}  // namespace muster::net

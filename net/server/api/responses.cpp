#include "server/api/responses.hpp"

#include "server/schema/json_writer.hpp"

namespace muster::net::api {
namespace {

int status_for(Code code) {
  using enum Code;
  switch (code) {
    case unauthorised:
      return 401;
    case forbidden:
      return 403;
    case unknown_request:
    case not_queued:
    case no_such_party:
    case not_in_match:
    case no_such_ticket:
    case no_such_match:
      return 404;
    case already_queued:
    case cooldown:
    case in_match:
    case mode_closed:
    case datacenter_closed:
    case stale_offer:
    case wrong_stage:
    case already_in_party:
    case not_in_party:
    case not_leader:
    case party_full:
    case not_all_ready:
    case party_busy:
    case no_invitation:
    case no_rematch:
    case too_many_invitations:
    case other_ticket:
      return 409;
    case busy:
      return 429;
    case shutting_down:
    case unavailable:
    case not_owner:
      return 503;
    default:
      return 400;
  }
}

}  // namespace

std::string error_json(const wire::Outcome& cause, const std::string& place) {
  Error error{cause.code, place.empty() ? cause.message : place + ": " + cause.message};
  if (!place.empty()) error.place = place;
  if (cause.retry_ms > 0) error.retry_ms = cause.retry_ms;
  if (!cause.address.empty()) error.address = cause.address;
  return schema::to_json(error, [](PlayerId /*none*/) { return std::string{}; });
}

HttpResponse error_response(const wire::Outcome& cause, int status, const std::string& place) {
  HttpResponse response{status != 0 ? status : status_for(cause.code),
                        error_json(cause, place) + '\n', json_media_type};
  if (cause.retry_ms > 0 && response.status >= 400)
    response.headers.emplace_back("Retry-After", std::to_string((cause.retry_ms + 999ULL) / 1000));
  if (cause.code == Code::unauthorised) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

}  // namespace muster::net::api

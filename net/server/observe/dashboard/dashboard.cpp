#include "server/observe/dashboard/dashboard.hpp"

#include <nlohmann/json.hpp>

#include "client/player_text.hpp"
#include "server/observe/dashboard/overview.hpp"
#include "server/observe/pages/page.hpp"
#include "server/service/requests.hpp"

namespace muster::pages {
extern const std::string_view dashboard_js;
}

namespace muster::net {
namespace {

constexpr std::chrono::milliseconds life_of_an_overview{250};
constexpr const char* json_type = "application/json";

std::optional<PageReply> refusal_of(const PageRequest& request, const AccessKeys& keys) {
  if (keys.guards_backends()) {
    if (keys.scope_of_backend(request.key)) return std::nullopt;
    return PageReply{401, "give a backend or admin key as the password\n"};
  }
  if (request.is_local) return std::nullopt;
  return PageReply{403, "off loopback the dashboard needs a key, and the server has none\n"};
}

PageReply explain_player(State& state, const std::string& name) {
  if (name.empty()) return {400, "name a player\n"};
  if (state.absence) return {503, state.absence->message + "\n"};
  const PlayerId player = player_named(name).id;
  const Answer<wire::Explanation> why = answer(state, wire::Explain{player});
  std::vector lines = why ? in_words(why.value())
                          : std::vector{in_words(answer(state, wire::Locate{player}).value())};
  lines.front().insert(0, name + " ");
  return {200, pages::to_text({{"lines", lines}}), json_type};
}

}  // namespace

PageReply Dashboard::answer(State& state, const PageRequest& request, Time now) {
  if (std::optional<PageReply> refusal = refusal_of(request, state.settings.keys))
    return std::move(*refusal);
  if (request.path == "/")
    return {200, pages::assemble(pages::dashboard_js, {}), "text/html; charset=utf-8"};
  if (request.path == "/dashboard/explain") return explain_player(state, request.player);
  if (now >= overview_expires_) {
    overview_ = overview_of(state, activity, now);
    overview_expires_ = now + life_of_an_overview;
  }
  return {200, overview_, json_type};
}

}  // namespace muster::net

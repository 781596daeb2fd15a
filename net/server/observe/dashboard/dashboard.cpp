#include "server/observe/dashboard/dashboard.hpp"

#include <nlohmann/json.hpp>
#include <utf8.h>

#include "client/player_text.hpp"
#include "server/observe/dashboard/overview.hpp"
#include "server/observe/pages/page.hpp"
#include "server/schema/id_translation.hpp"
#include "server/service/requests.hpp"

namespace muster::pages {
extern const std::string_view dashboard_js;
}

namespace muster::net {
namespace {

constexpr std::chrono::milliseconds life_of_an_overview{250};
constexpr const char* json_type = "application/json";

HttpResponse explain_player(State& state, const NamedTexts& query) {
  const auto given = std::ranges::find(query, "player", &NamedTexts::value_type::first);
  if (given == query.end()) return {400, "name a player\n"};
  if (state.absence) return {503, state.absence->message + "\n"};
  const std::string name = utf8::replace_invalid(given->second);
  PlayerId player{};
  try {
    player = PlayerIds::Translator{state.player_ids, {.keeps = false}}(name);
  } catch (const schema::BadInput& fault) {
    return {400, fault.cause.message + "\n"};
  }
  const Answer<wire::Explanation> why = answer(state, wire::Explain{player});
  wire::Location where = *answer(state, wire::Locate{player});
  if (where.place == Whereabouts::Place::idle)
    where.last_ticket = last_ticket_of(state, player, name);
  std::vector lines = why ? in_words(*why) : in_words(where);
  lines.front().insert(0, name + " ");
  return {200, pages::to_text({{"lines", lines}}), json_type};
}

}  // namespace

bool Dashboard::has(std::string_view path) {
  return path == "/" || path == "/dashboard/overview" || path == "/dashboard/explain";
}

HttpResponse Dashboard::answer(State& state, const HttpRequest& request, Time now) {
  if (request.path == "/")
    return {200, pages::assemble(pages::dashboard_js, {}), "text/html; charset=utf-8"};
  if (request.path == "/dashboard/explain") return explain_player(state, request.query);
  if (now >= overview_expires_) {
    overview_ = overview_of(state, activity, now);
    overview_expires_ = now + life_of_an_overview;
  }
  return {200, overview_, json_type};
}

}  // namespace muster::net

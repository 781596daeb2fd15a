#include "server/api/request_reader.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "server/schema/json_reader.hpp"
#include "server/service/from_wire.hpp"
#include "server/service/outcomes.hpp"

namespace muster::net::api {
namespace {

void add_field(const Route& route, std::string_view name, const std::string& text,
               nlohmann::json& fields) {
  const schema::Field* const field = route.request->find(name);
  if (!fields
           .emplace(name, field != nullptr ? schema::value_for(*field, text) : nlohmann::json(text))
           .second)
    throw schema::BadInput{invalid("is given twice"), std::string{name}};
}

void add_path(const Route& route, const NamedTexts& in_path, nlohmann::json& fields) {
  for (const auto& [name, text] : in_path) {
    if (route.request->find(name)->type->kind == schema::Type::Kind::id &&
        !parse_number<std::uint64_t>(text))
      throw schema::BadInput{name == "match"
                                 ? failure(Code::not_in_match, "there is no such match")
                                 : failure(Code::no_such_ticket, "there is no such ticket")};
    add_field(route, name, text, fields);
  }
  if (const auto [name, value] = route.fixed; !name.empty())
    add_field(route, name, std::string{value}, fields);
}

void add_headers(const Route& route, const HttpRequest& request, nlohmann::json& fields) {
  for (const auto& [name, header] : field_headers) {
    const std::optional<std::string> text = request.header(header);
    if (!text || route.request->find(name) == nullptr) continue;
    // Proxies add this one by themselves, and the standard has a bad one ignored.
    if (name == "traceparent" && (fields.contains(name) || !is_traceparent(*text))) continue;
    // An EventSource comes back with its first URL, and a later place in the header.
    if (name == "last_event_id") fields.erase(name);
    add_field(route, name, *text, fields);
  }
}

}  // namespace

std::string read_request(const Route& route, const NamedTexts& in_path, const HttpRequest& request,
                         PlayerIds& ids) {
  if (route.has_body() ? !request.query.empty() : !request.body.empty())
    throw schema::BadInput{
        invalid(route.has_body() ? "this route takes no query" : "this route takes no body")};
  nlohmann::json fields =
      request.body.empty() ? nlohmann::json::object() : schema::parse_json(request.body);
  if (!fields.is_object()) throw schema::BadInput{invalid("the body must be an object")};
  for (const auto& [name, text] : request.query) add_field(route, name, text, fields);
  add_path(route, in_path, fields);
  add_headers(route, request, fields);

  const PlayerIds::Use use{.keeps = route.method != "GET"};
  return schema::from_json(*route.request, fields, PlayerIds::Translator{ids, use});
}

}  // namespace muster::net::api

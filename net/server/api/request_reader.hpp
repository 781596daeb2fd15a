#pragma once

#include "server/api/routes.hpp"
#include "server/service/player_ids.hpp"

namespace muster::net::api {

/// The encoded fields of the route's request, gathered from the path, the query, the headers and
/// the body. Throws `schema::BadInput`.
[[nodiscard]] std::string read_request(const Route& route, const NamedTexts& in_path,
                                       const HttpRequest& request, PlayerIds& ids);

}  // namespace muster::net::api

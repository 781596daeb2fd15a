#pragma once

#include "server/api/records.hpp"
#include "server/http/message.hpp"

namespace muster::net::api {

inline constexpr std::string_view json_media_type = "application/json";

[[nodiscard]] std::string error_json(const wire::Outcome& cause, const std::string& place = {});

/// With the status that suits its code, unless one is given.
[[nodiscard]] HttpResponse error_response(const wire::Outcome& cause, int status = 0,
                                          const std::string& place = {});

}  // namespace muster::net::api

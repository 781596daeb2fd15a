#pragma once

#include <string>

namespace muster::net::api {

/// OpenAPI 3.1, made from the routes and their records.
[[nodiscard]] const std::string& openapi_document();

}  // namespace muster::net::api

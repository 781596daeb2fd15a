#pragma once

#include <cstddef>
#include <string_view>

#include "muster/wire/codec.hpp"

namespace muster::net {

/// Decodes each request over the one before. Where they are alike, that allocates nothing.
template <wire::Record Request>
class ReusingDecoder {
 public:
  /// Null if the body is malformed. The request lives until the next call.
  [[nodiscard]] const Request* decode(std::string_view body) {
    // Requests that differ would each leave another list long, so it starts afresh at times.
    constexpr std::size_t most_bytes = std::size_t{4} << 20U;
    if (bytes_decoded_ > most_bytes) *this = {};
    bytes_decoded_ += body.size();
    return wire::detail::Reader{body}.get_fields(request_) ? &request_ : nullptr;
  }

 private:
  Request request_{};
  std::size_t bytes_decoded_ = 0;
};

}  // namespace muster::net

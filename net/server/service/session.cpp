#include "server/service/session.hpp"

#include <cstring>

#include "server/schema/id_translation.hpp"
#include "server/service/player_ids.hpp"

namespace muster::net {

void Session::translate_frame(std::size_t start, const schema::Type& body) {
  const std::size_t body_start =
      start + sizeof(std::uint32_t) + sizeof(wire::Frame::type) + sizeof(wire::Frame::id);
  const std::string fields = output.substr(body_start);
  output.resize(body_start);
  schema::to_text_ids(body, fields, *text_ids, output);
  const auto length = static_cast<std::uint32_t>(output.size() - start - sizeof(std::uint32_t));
  std::memcpy(&output[start], &length, sizeof length);
}

}  // namespace muster::net

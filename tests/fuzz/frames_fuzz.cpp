// The input is all that a connection sends. It goes through the service, and all that comes back
// must be frames that a client can read.

#include <algorithm>
#include <cstdlib>

#include "base/input_buffer.hpp"
#include "server/service/requests.hpp"

namespace muster::net {
namespace {

template <class Handle>
bool for_each_frame(std::string_view bytes, std::size_t most_bytes, const Handle& handle) {
  InputBuffer buffer;
  while (!bytes.empty()) {
    const std::span<char> space = buffer.space();
    const std::size_t count = bytes.copy(space.data(), std::min<std::size_t>(space.size(), 333));
    buffer.add(count);
    bytes.remove_prefix(count);
    auto frame = buffer.take_frame(most_bytes);
    for (; frame && frame.value(); frame = buffer.take_frame(most_bytes)) handle(*frame.value());
    if (!frame) return false;
  }
  return buffer.bytes().empty();
}

bool is_readable(const wire::Frame& frame) {
  if (frame.type == wire::events_type) return wire::decode<wire::Events>(frame.body).has_value();
  if (frame.type == wire::error_type) return wire::decode<wire::Outcome>(frame.body).has_value();
  return frame.type == wire::reply_type || frame.type == wire::delta_type;
}

void converse(std::string_view input) {
  static const Rules rules{.modes = {{.name = "1v1"}, {.name = "2v2", .team_size = 2}}};
  static const Settings settings{.threads = 1};
  static const Log log{Log::Level::error};
  static Metrics metrics;
  State state{rules, {settings, log, metrics}, Time{std::chrono::hours{1}}, 1};
  Session session;
  for_each_frame(input, wire::most_request_bytes, [&](const wire::Frame& frame) {
    std::ignore = is_readable(frame);  // A client's decoders get the same input.
    if (session.ending) return;
    handle(state, session, frame);
    state.now += std::chrono::seconds{frame.id % 256};
    if (frame.id % 2 == 1) state.tick(frame.id);
    state.maintain();
    state.subscriptions.deliver(state.now);
  });
  forget(state, session);
  const bool is_whole =
      for_each_frame(session.output, wire::most_reply_bytes, [&](const auto& frame) {
        if (session.text_ids == nullptr && !is_readable(frame)) std::abort();
      });
  if (!is_whole) std::abort();
}

}  // namespace
}  // namespace muster::net

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  muster::net::converse({data, size});
  return 0;
}

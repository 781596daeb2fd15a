// The input is the body of a reply from Agones.

#include <cstdlib>

#include "server/fleet/agones/messages.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  for (const char* port_name : {"", "game"}) {
    const auto endpoint = muster::net::agones::endpoint_in({data, size}, port_name);
    if (endpoint && (endpoint.value().address.empty() || endpoint.value().port == 0)) std::abort();
  }
  return 0;
}

#include "base/platform/random.hpp"

#include <stdexcept>

#include <openssl/rand.h>

namespace muster::net {

void fill_randomly(std::span<std::byte> bytes) {
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(bytes.size())) !=
      1)
    throw std::runtime_error{"OpenSSL has no random bytes"};
}

}  // namespace muster::net

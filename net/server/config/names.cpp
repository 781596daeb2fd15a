#include "server/config/names.hpp"

#include <cstdlib>
#include <memory>

#include <utf8proc.h>

namespace muster::net {

std::string composed(std::string_view text) {
  if (std::ranges::all_of(text, [](signed char byte) { return byte >= 0; }))
    return std::string{text};
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owned{bytes, std::free};
  if (size < 0) return std::string{text};
  return {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)};
}

}  // namespace muster::net

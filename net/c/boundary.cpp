#include "c/boundary.hpp"

#include <array>

namespace muster::c {
namespace {

// Of a fixed size, so that it can say "out of memory".
thread_local std::array<char, 512> last_error{};

}  // namespace

muster_code fail(muster_code code, std::string_view message) noexcept {
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return code;
}

muster_code code_for_present_exception() noexcept {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return fail(MUSTER_OUT_OF_MEMORY, "out of memory");
  } catch (const std::logic_error& error) {
    return fail(MUSTER_INVALID_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return fail(MUSTER_FAILED, error.what());
  } catch (...) {
    return fail(MUSTER_FAILED, "an unknown failure");
  }
}

}  // namespace muster::c

const char* muster_last_error() {
  return muster::c::last_error.data();
}

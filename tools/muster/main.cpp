#include <cstdio>
#include <exception>
#include <stdexcept>

#include "commands/flags/command_line.hpp"
#include "files/input_error.hpp"

namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;

int report(const std::exception& error, int exit_code) {
  std::fprintf(stderr, "muster: %s\n", error.what());
  return exit_code;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return muster::cli::run_command(argc, argv) ? 0 : exit_bad_input;
  } catch (const muster::cli::InputError& error) {
    return report(error, exit_bad_input);
  } catch (const std::invalid_argument& error) {  // How the libraries turn settings away.
    return report(error, exit_bad_input);
  } catch (const std::exception& error) {
    return report(error, exit_failure);
  }
}

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "remote/connect.hpp"

/// The commands that change a running server, and those that show what they have set.
namespace muster::cli {

struct AvailabilityArguments {
  Remote remote;
  std::string name;
  bool is_mode = false;
  bool is_datacenter = false;
  std::optional<std::string> reason;
  /// If absent, the command sets `cap` instead, or lifts it.
  std::optional<Availability::Status> status;
  std::optional<std::uint32_t> cap;
};

struct RulesArguments {
  Remote remote;
  std::uint64_t version = 0;
  std::optional<std::string> replacement;
};

struct PenaltiesArguments {
  Remote remote;
  bool is_enabled = false;
};

void set_availability(const AvailabilityArguments& arguments);
void show_or_replace_rules(const RulesArguments& arguments);
void set_penalties(const PenaltiesArguments& arguments);

}  // namespace muster::cli

#pragma once

#include <optional>

#include "muster/matchmaker.hpp"

// What players notice of a match, besides its ratings and their wait.
namespace muster::cli {

/// How far the ticket plays above its best data centre, in milliseconds. A party's ping to each is
/// that of its worst player.
[[nodiscard]] double ping_over_best(const Ticket& ticket, DatacenterId datacenter);

/// The widest gap between two teams' mean ratings in one role. Empty without roles.
[[nodiscard]] std::optional<double> role_gap(const Match& match, const Matchmaker& names);

/// Whether a team with a party faces one of two or more solos.
[[nodiscard]] bool has_party_against_solos(const Match& match);

}  // namespace muster::cli

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "muster/hub.hpp"
#include "muster/wire/questions.hpp"

/// The engine's things as the protocol describes them. The matchmaker supplies names.
namespace muster::net {

[[nodiscard]] std::string name_of(std::optional<RoleId> role, const Matchmaker& names);

[[nodiscard]] wire::TicketInfo to_wire(const Ticket& ticket, Time now, const Matchmaker& names);
/// It writes over all of `described`, and reuses its memory.
void describe(const Match& match, const Matchmaker& names, wire::Match& described);
[[nodiscard]] wire::Party to_wire(const Party& party, const Matchmaker& names);
[[nodiscard]] wire::HeldMatch to_wire(const HeldMatch& match, const Matchmaker& names);
[[nodiscard]] wire::ServerRequested to_wire(const InstanceRequested& request,
                                            const Matchmaker& names);
[[nodiscard]] wire::Assignment to_wire(const Assignment& assignment);
[[nodiscard]] wire::Result to_wire(const GameResult& result);
[[nodiscard]] wire::Explanation to_wire(const Explanation& explanation);
[[nodiscard]] wire::Profile to_wire(const Profile& profile);

/// Of the modes in force.
[[nodiscard]] std::vector<wire::ModeCount> mode_counts(const Matchmaker& matchmaker);

/// That of a match or a backfill, or else null.
[[nodiscard]] const wire::Match* match_in(const wire::Event& event);

// Most are empty, and assigning is a call.
inline void set_text(std::string& text, std::string_view value) {
  if (!text.empty() || !value.empty()) text = value;
}

}  // namespace muster::net

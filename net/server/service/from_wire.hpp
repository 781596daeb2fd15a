#pragma once

#include "muster/hub.hpp"
#include "muster/wire/questions.hpp"

/// What clients send, in the engine's terms. Names are looked up in the matchmaker.
namespace muster::net {

// As the matchmaker's own, but they take a name in either Unicode form.
[[nodiscard]] std::optional<ModeId> find_mode(const Matchmaker& names, std::string_view name);
[[nodiscard]] std::optional<RoleId> find_role(const Matchmaker& names, std::string_view name);
[[nodiscard]] std::optional<DatacenterId> find_datacenter(const Matchmaker& names,
                                                          std::string_view name);

[[nodiscard]] bool is_traceparent(std::string_view text);
[[nodiscard]] Result<Wish> from_wire(const wire::Wish& wish, const Matchmaker& names);
/// Without a `mode`, which would tell whether roles matter, unknown ones are only left out.
[[nodiscard]] Result<Entrant> from_wire(const wire::Player& player, const Matchmaker& names,
                                        std::optional<ModeId> mode);
/// The same, over all of `entrant`.
[[nodiscard]] Verdict read_player(const wire::Player& player, const Matchmaker& names,
                                  std::optional<ModeId> mode, Entrant& entrant);
[[nodiscard]] GameResult from_wire(const wire::Result& result);
[[nodiscard]] Result<Profile> from_wire(const wire::Profile& profile);

}  // namespace muster::net

#include "server/service/restrictions.hpp"

#include "muster/store/inspection.hpp"

namespace muster::net {

std::vector<wire::Restriction> restrictions_in(Matchmaker& matchmaker,
                                               const RestrictionNotes& notes) {
  std::vector<wire::Restriction> all;
  const auto add = [&](const Restricted& name, const Availability& availability) {
    if (availability == Availability{}) return;
    wire::Restriction& added =
        all.emplace_back(wire::Restriction{name.first, name.second, availability.status});
    if (const auto cap = availability.max_matches_per_tick)
      added.max_matches_per_tick = static_cast<std::uint32_t>(*cap);
    if (const auto note = notes.find(name); note != notes.end()) {
      added.reason = note->second.reason;
      added.since_us = note->second.since_us;
    }
  };
  for (const ModeRules& mode : matchmaker.rules().modes)
    add({mode.name, ""},
        store::availability_of(matchmaker, matchmaker.find_mode(mode.name).value()));
  for (const std::string& name : matchmaker.rules().datacenters)
    add({"", name}, store::availability_of(matchmaker, matchmaker.find_datacenter(name).value()));
  return all;
}

}  // namespace muster::net

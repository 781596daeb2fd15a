#include "support/studio.hpp"

#include <array>

#include <gtest/gtest.h>

namespace muster::test {

void Studio::queue(std::initializer_list<std::uint64_t> solos, const Wish& wish) {
  for (const std::uint64_t solo : solos)
    ASSERT_TRUE(hub.enqueue(now, std::array{Entrant{player(solo)}}, wish));
}

void Studio::queue_party(std::initializer_list<std::uint64_t> members) {
  const PlayerId leader = player(*members.begin());
  const PartyId party = hub.parties().create(now, {leader}).value();
  for (const std::uint64_t member : std::span{members}.subspan(1))
    ASSERT_FALSE(hub.parties().join(now, party, {player(member)}));
  for (const std::uint64_t member : members)
    ASSERT_FALSE(hub.parties().set_ready(now, player(member), true));
  ASSERT_TRUE(hub.parties().start_matching(now, leader));
}

void Studio::accept(std::initializer_list<std::uint64_t> players) {
  for (const std::uint64_t number : players)
    ASSERT_FALSE(hub.lobby().accept(now, player(number), last_match));
}

void Studio::report(InstanceId instance, InstanceReport::Kind kind, std::uint64_t number,
                    PlayerId who) {
  hub.lobby().receive(now, {.kind = kind, .instance = instance, .number = number, .player = who});
}

void Studio::boot(InstanceId instance) {
  InstanceReport ready{InstanceReport::Kind::ready, instance, spawned.at(instance)};
  ready.endpoint = {"127.0.0.1", 7777};
  hub.lobby().receive(now, ready);
}

InstanceId Studio::play(std::initializer_list<std::uint64_t> solos, const Wish& wish) {
  queue(solos, wish);
  hub.tick(now);
  accept(solos);
  const InstanceId instance = spawned.rbegin()->first;
  boot(instance);
  ack();
  ack();
  for (const std::uint64_t solo : solos)
    report(instance, InstanceReport::Kind::player_joined, 1, player(solo));
  return instance;
}

bool Studio::spawn(InstanceId instance, const InstanceSpec& spec) {
  if (can_spawn) spawned[instance] = spec;
  return can_spawn;
}

std::string Studio::sign(const TokenClaims& claims) {
  return std::to_string(static_cast<std::uint64_t>(claims.player)) + " until " +
         std::to_string((claims.expires - Time{}) / 1s);
}

}  // namespace muster::test

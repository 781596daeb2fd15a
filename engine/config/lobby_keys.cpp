#include "lobby_keys.hpp"

#include "key_table.hpp"

namespace muster::config {
namespace {

template <class Value>
void read_value(const Setting& setting, Value& value) {
  setting.read(value);
}

void read_value(const Setting& setting, Missing& missing) {
  missing = static_cast<Missing>(setting.one_of({"fail", "replace", "drop"}));
}

void read_value(const Setting& setting, RatingMethod& method) {
  method = static_cast<RatingMethod>(setting.one_of({"elo", "royale"}));
}

void read_value(const Setting& setting, decltype(RatingRules::performance)& weights) {
  weights.clear();
  for (const Setting& weight : setting.table()) weight.read(weights[std::string{weight.key()}]);
}

void read_value(const Setting& setting, std::vector<WarmStock>& stocks);

template <auto member, class Owner>
void field(const Setting& setting, Owner& owner) {
  read_value(setting, owner.*member);
}

void read_value(const Setting& setting, std::vector<WarmStock>& stocks) {
  constexpr auto keys = std::to_array<Key<WarmStock>>({
      {"mode", field<&WarmStock::mode>},
      {"datacenter", field<&WarmStock::datacenter>},
      {"size", field<&WarmStock::size>},
  });
  stocks.clear();
  for (const Setting& item : setting.items(R"(of tables, such as [{ mode = "1v1", size = 2 }])")) {
    read_table(item, keys, "an entry of keep", stocks.emplace_back());
  }
}

}  // namespace

void read_section(const Setting& table, LobbyRules& rules) {
  constexpr auto keys = std::to_array<Key<LobbyRules>>({
      {"ready_check", field<&LobbyRules::ready_check>},
      {"ready_check_seconds", field<&LobbyRules::ready_check_time>},
      {"missing", field<&LobbyRules::missing>},
      {"replace_seconds", field<&LobbyRules::replace_time>},
      {"least_players", field<&LobbyRules::least_players>},
      {"build", field<&LobbyRules::build>},
      {"join_seconds", field<&LobbyRules::join_time>},
      {"rejoin_seconds", field<&LobbyRules::rejoin_time>},
      {"max_game_seconds", field<&LobbyRules::max_game_time>},
      {"bot_takeover", field<&LobbyRules::bot_takeover>},
      {"backfill", field<&LobbyRules::backfill>},
  });
  read_table(table, keys, "lobby", rules);
}

void read_section(const Setting& table, RatingRules& rules) {
  constexpr auto keys = std::to_array<Key<RatingRules>>({
      {"method", field<&RatingRules::method>},
      {"initial", field<&RatingRules::initial>},
      {"k", field<&RatingRules::k>},
      {"newcomer_games", field<&RatingRules::newcomer_games>},
      {"newcomer_k", field<&RatingRules::newcomer_k>},
      {"newcomer_bonus", field<&RatingRules::newcomer_bonus>},
      {"performance", field<&RatingRules::performance>},
      {"max_performance", field<&RatingRules::max_performance>},
  });
  read_table(table, keys, "ratings", rules);
}

void read_section(const Setting& table, PenaltyRules& rules) {
  constexpr auto keys = std::to_array<Key<PenaltyRules>>({
      {"enabled", field<&PenaltyRules::enabled>},
      {"cooldown_seconds", field<&PenaltyRules::cooldown>},
      {"declined", field<&PenaltyRules::declined>},
      {"no_answer", field<&PenaltyRules::no_answer>},
      {"left_party", field<&PenaltyRules::left_party>},
      {"left_match", field<&PenaltyRules::left_match>},
      {"left_game", field<&PenaltyRules::left_game>},
  });
  read_table(table, keys, "penalties", rules);
}

void read_section(const Setting& table, InstanceRules& rules) {
  constexpr auto keys = std::to_array<Key<InstanceRules>>({
      {"spawn_seconds", field<&InstanceRules::spawn_time>},
      {"answer_seconds", field<&InstanceRules::answer_time>},
      {"heartbeat_seconds", field<&InstanceRules::heartbeat_time>},
      {"token_seconds", field<&InstanceRules::token_time>},
      {"spawn_attempts", field<&InstanceRules::spawn_attempts>},
      {"max_instances", field<&InstanceRules::max_instances>},
  });
  read_table(table, keys, "instances", rules);
}

void read_section(const Setting& table, WarmPoolRules& rules) {
  constexpr auto keys = std::to_array<Key<WarmPoolRules>>({
      {"enabled", field<&WarmPoolRules::enabled>},
      {"cooldown_seconds", field<&WarmPoolRules::cooldown>},
      {"keep", field<&WarmPoolRules::keep>},
  });
  read_table(table, keys, "warm_pool", rules);
}

void read_section(const Setting& table, PartyRules& rules) {
  constexpr auto keys = std::to_array<Key<PartyRules>>({
      {"max_size", field<&PartyRules::max_size>},
      {"invitation_seconds", field<&PartyRules::invitation_time>},
      {"idle_seconds", field<&PartyRules::idle_time>},
  });
  read_table(table, keys, "parties", rules);
}

}  // namespace muster::config

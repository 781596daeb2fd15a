#include "lobby_keys.hpp"

#include "key_table.hpp"

namespace muster::config {

void read(const Setting& setting, Missing& missing) {
  missing = static_cast<Missing>(setting.one_of({"fail", "replace", "drop"}));
}

void read(const Setting& setting, RatingMethod& method) {
  method = static_cast<RatingMethod>(setting.one_of({"elo", "royale", "glicko2", "openskill"}));
}

void read(const Setting& setting, decltype(RatingRules::performance)& weights) {
  weights.clear();
  for (const Setting& weight : setting.table()) weight.read(weights[std::string{weight.key()}]);
}

void read(const Setting& setting, std::vector<WarmStock>& stocks) {
  constexpr auto keys = std::to_array<Key<WarmStock>>({
      {"mode", into<&WarmStock::mode>},
      {"datacenter", into<&WarmStock::datacenter>},
      {"size", into<&WarmStock::size>},
  });
  stocks.clear();
  for (const Setting& item : setting.items(R"(of tables, such as [{ mode = "1v1", size = 2 }])")) {
    read_table(item, keys, "an entry of keep", stocks.emplace_back());
  }
}

void read_section(const Setting& table, LobbyRules& rules) {
  constexpr auto keys = std::to_array<Key<LobbyRules>>({
      {"ready_check", into<&LobbyRules::ready_check>},
      {"ready_check_seconds", into<&LobbyRules::ready_check_time>},
      {"missing", into<&LobbyRules::missing>},
      {"replace_seconds", into<&LobbyRules::replace_time>},
      {"least_players", into<&LobbyRules::least_players>},
      {"build", into<&LobbyRules::build>},
      {"join_seconds", into<&LobbyRules::join_time>},
      {"rejoin_seconds", into<&LobbyRules::rejoin_time>},
      {"max_game_seconds", into<&LobbyRules::max_game_time>},
      {"bot_takeover", into<&LobbyRules::bot_takeover>},
      {"backfill", into<&LobbyRules::backfill>},
      {"drop_in", into<&LobbyRules::drop_in>},
  });
  read_table(table, keys, "lobby", rules);
}

void read_section(const Setting& table, RatingRules& rules) {
  constexpr auto keys = std::to_array<Key<RatingRules>>({
      {"method", into<&RatingRules::method>},
      {"initial", into<&RatingRules::initial>},
      {"k", into<&RatingRules::k>},
      {"newcomer_games", into<&RatingRules::newcomer_games>},
      {"newcomer_k", into<&RatingRules::newcomer_k>},
      {"newcomer_bonus", into<&RatingRules::newcomer_bonus>},
      {"performance", into<&RatingRules::performance>},
      {"max_performance", into<&RatingRules::max_performance>},
      {"by_role", into<&RatingRules::by_role>},
      {"size_advantage", into<&RatingRules::size_advantage>},
      {"season", into<&RatingRules::season>},
      {"season_keep", into<&RatingRules::season_keep>},
      {"deviation", into<&RatingRules::deviation>},
      {"volatility", into<&RatingRules::volatility>},
      {"period_seconds", into<&RatingRules::period>},
      {"beta", into<&RatingRules::beta>},
  });
  read_table(table, keys, "ratings", rules);
}

void read_section(const Setting& table, PenaltyRules& rules) {
  constexpr auto keys = std::to_array<Key<PenaltyRules>>({
      {"enabled", into<&PenaltyRules::enabled>},
      {"cooldown_seconds", into<&PenaltyRules::cooldown>},
      {"declined", into<&PenaltyRules::declined>},
      {"no_answer", into<&PenaltyRules::no_answer>},
      {"left_party", into<&PenaltyRules::left_party>},
      {"left_match", into<&PenaltyRules::left_match>},
      {"left_game", into<&PenaltyRules::left_game>},
      {"cooldown_growth", into<&PenaltyRules::cooldown_growth>},
      {"max_cooldown_seconds", into<&PenaltyRules::max_cooldown>},
      {"forgive_seconds", into<&PenaltyRules::forgive_time>},
  });
  read_table(table, keys, "penalties", rules);
}

void read_section(const Setting& table, InstanceRules& rules) {
  constexpr auto keys = std::to_array<Key<InstanceRules>>({
      {"spawn_seconds", into<&InstanceRules::spawn_time>},
      {"answer_seconds", into<&InstanceRules::answer_time>},
      {"heartbeat_seconds", into<&InstanceRules::heartbeat_time>},
      {"token_seconds", into<&InstanceRules::token_time>},
      {"spawn_attempts", into<&InstanceRules::spawn_attempts>},
      {"max_instances", into<&InstanceRules::max_instances>},
  });
  read_table(table, keys, "instances", rules);
}

void read_section(const Setting& table, WarmPoolRules& rules) {
  constexpr auto keys = std::to_array<Key<WarmPoolRules>>({
      {"enabled", into<&WarmPoolRules::enabled>},
      {"cooldown_seconds", into<&WarmPoolRules::cooldown>},
      {"keep", into<&WarmPoolRules::keep>},
  });
  read_table(table, keys, "warm_pool", rules);
}

void read_section(const Setting& table, PartyRules& rules) {
  constexpr auto keys = std::to_array<Key<PartyRules>>({
      {"max_size", into<&PartyRules::max_size>},
      {"invitation_seconds", into<&PartyRules::invitation_time>},
      {"idle_seconds", into<&PartyRules::idle_time>},
  });
  read_table(table, keys, "parties", rules);
}

}  // namespace muster::config

#pragma once

#include "lobby/records.hpp"
#include "parties/registry.hpp"
#include "store/stored_tickets.hpp"

// The stored fields of the lobby's and the parties' records. Each binds every member by name, so
// adding one does not compile until the format has been thought of.
namespace muster::store {

void fields(auto& archive, InstanceSpec& spec) {
  auto& [build, datacenter, mode] = spec;
  archive(build, datacenter, mode);
}

void fields(auto& archive, LobbyRules& rules) {
  auto& [check, check_time, missing, replace_time, least, build, join, rejoin, most_time, bots,
         backfill, drop_in] = rules;
  archive(check, check_time, missing, replace_time, least, build, join, rejoin, most_time, bots,
          backfill);
  archive.since(2, drop_in);
}

void fields(auto& archive, RatingRules& rules) {
  // `by_role` has done its work by the time that there is a game.
  auto& [method, initial, k, games, newcomer_k, bonus, performance, most_performance, by_role,
         size_advantage, season, season_keep, deviation, volatility, period, beta] = rules;
  archive(method, initial, k, games, newcomer_k, bonus, performance, most_performance);
  archive.since(2, size_advantage, season, season_keep, deviation, volatility, period, beta);
}

void fields(auto& archive, Bot& bot) {
  auto& [rating, role] = bot;
  archive(rating, role);
}

void fields(auto& archive, lobby::Seat& seat) {
  auto& [player, ticket, position, team, role, state, deadline, is_rated, is_eliminated, has_bot,
         was_not_asked, is_excused] = seat;
  archive(player, ticket, position, team, role, state, deadline, is_rated, is_eliminated, has_bot);
  archive.since(2, was_not_asked, is_excused);
}

void fields(auto& archive, lobby::Side& side) {
  auto& [faction, bots, open_seats] = side;
  archive(faction, bots, open_seats);
}

void fields(auto& archive, lobby::Game& game) {
  auto& [id, spec, ranked, datacenter, rules, ratings, least_players, least_teams, tickets, seats,
         teams, stage, ends_at, has_replaced, has_begun, instance, spawns, offer_revision,
         has_offer, reports, has_lost_instance, presumes_joins] = game;
  archive(id, spec, ranked, datacenter, rules, ratings, least_players, least_teams, seats, teams,
          stage, ends_at, has_replaced, has_begun, instance, spawns, offer_revision, has_offer,
          reports);
  transfer(archive, tickets);
  archive.since(2, has_lost_instance, presumes_joins);
}

void fields(auto& archive, RosterSeat& seat) {
  auto& [player, team, rating, role, has_bot, trace, payload, ticket_payload, traceparent] = seat;
  archive(player, team, rating, role, has_bot, trace, payload, ticket_payload);
  archive.since(2, traceparent);
}

void fields(auto& archive, InstanceCommand& command) {
  auto& [kind, instance, number, match, mode, ranked, teams, roster] = command;
  archive(kind, instance, number, match, mode, ranked, teams, roster);
}

void fields(auto& archive, lobby::Instance& instance) {
  auto& [spec, endpoint, state, lost_at, match, command, commands, acknowledged, resend_at, backoff,
         unanswered_at, is_allocated] = instance;
  archive(spec, endpoint.address, endpoint.port, state, lost_at, match, command, commands,
          acknowledged, resend_at, backoff, unanswered_at);
  archive.since(2, is_allocated);
}

void fields(auto& archive, lobby::Pause& pause) {
  auto& [until] = pause;
  archive(until);
}

void fields(auto& archive, lobby::OffenceHistory& offences) {
  auto& [forgiven_at] = offences;
  archive(forgiven_at);
}

void fields(auto& archive, lobby::ReadyConsent& consent) {
  auto& [queued_at, until] = consent;
  archive(queued_at, until);
}

void fields(auto& archive, lobby::StartFailures& failures) {
  auto& [rounds, retry_at, is_paused, forgotten_at] = failures;
  archive(rounds, retry_at, is_paused, forgotten_at);
}

void fields(auto& archive, lobby::LobbyProgress& progress) {
  auto& [now, last_instance, warm_claims, cold_spawns, has_penalties, failed_starts] = progress;
  archive(now, last_instance, warm_claims, cold_spawns, has_penalties);
  archive.since(2, failed_starts);
}

void fields(auto& archive, Party::Member& member) {
  auto& [entrant, is_ready, is_in_match] = member;
  auto& [id, rating, streak, recent, blocked, roles, pings, attributes, payload] = entrant;
  archive(id, rating, streak, recent, blocked, roles, pings, attributes, payload, is_ready,
          is_in_match);
}

void fields(auto& archive, parties::PartyRecord& record) {
  auto& [party, disbands_at, invitations] = record;
  auto& [id, leader, members, wish, stage, ticket, can_rematch] = party;
  auto& [mode, ranked, ignore_window, no_fill, attributes, payload] = wish;
  archive(id, leader, members, mode, ranked, ignore_window, no_fill, attributes, payload, stage,
          ticket, can_rematch, disbands_at, invitations);
}

}  // namespace muster::store

/* Matches two players: cc duel.c -lmuster */
#include <muster/muster.h>
#include <stdio.h>
#include <string.h>

static int failed(muster_code code) {
  if (code != MUSTER_OK) fprintf(stderr, "%d: %s\n", code, muster_last_error());
  return code != MUSTER_OK;
}

static muster_code enqueue(muster_matchmaker* matchmaker, uint64_t id, const char* name,
                           double rating) {
  const muster_player player = {.struct_size = sizeof player,
                                .id = id,
                                .rating = rating,
                                .payload = name,
                                .payload_size = strlen(name)};
  const muster_ticket ticket = {
      .struct_size = sizeof ticket, .mode = "duel", .players = &player, .player_count = 1};
  return muster_enqueue(matchmaker, &ticket, NULL);
}

int main(void) {
  const muster_options options = {.struct_size = sizeof options, .rules = "[modes.duel]"};
  muster_matchmaker* matchmaker = NULL;
  if (failed(muster_create(&options, &matchmaker)) || failed(enqueue(matchmaker, 1, "ann", 1500)) ||
      failed(enqueue(matchmaker, 2, "bo", 1540)) || failed(muster_tick(matchmaker, 0)))
    return 1;

  muster_event event = {.struct_size = sizeof event};
  muster_seat seat = {.struct_size = sizeof seat};
  while (muster_next_event(matchmaker, &event) == MUSTER_OK) {
    if (event.kind != MUSTER_MATCH) continue;
    for (size_t at = 0; muster_event_seat(matchmaker, at, &seat) == MUSTER_OK; ++at)
      printf("%.*s plays %s in team %u\n", (int)seat.payload_size, (const char*)seat.payload,
             event.mode, seat.team);
  }
  muster_destroy(matchmaker);
  return 0;
}

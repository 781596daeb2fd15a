/* Muster for C, and for any language that can call it: see docs/c-library.md. Link libmuster.so.
 *
 * - A program built with this header runs with every later libmuster.so.1.
 * - Each struct begins with its size. Zero the struct, and then set that to sizeof. Later releases
 *   add fields at the end, whose zero means what the struct meant without them.
 * - A function that can fail returns a muster_code. No exception leaves the library.
 * - Text ends with a zero byte. The library copies all that it is given.
 */
#ifndef MUSTER_MUSTER_H
#define MUSTER_MUSTER_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): it is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One of these, or from 6000 on one of the manual's codes. */
typedef int32_t muster_code;
enum {
  MUSTER_OK = 0,
  MUSTER_NONE = 1, /* There is no such event, match or seat, or not yet. */
  MUSTER_INVALID_ARGUMENT = 2,
  MUSTER_OUT_OF_MEMORY = 3, /* The handle is then fit only to be destroyed. */
  MUSTER_FAILED = 4         /* Such as a socket that cannot be had. */
};

/* Says in words why this thread's last call failed. It lives until the thread's next failure. */
const char* muster_last_error(void);

/* A seat in a match. Its text lives as the function that fills it says. */
typedef struct muster_seat {
  size_t struct_size;
  uint64_t player; /* 0 for a bot. */
  uint64_t ticket; /* 0 for a bot, and at a game server. */
  double rating;
  const char* role;    /* Empty if the mode has none. */
  const char* text_id; /* At a game server, if the player's id is not the number. Or else empty. */
  const void* payload;
  size_t payload_size;
  uint32_t team;
  int32_t is_bot;
} muster_seat;

/* ---- The matchmaker ---- */

typedef struct muster_matchmaker muster_matchmaker;

typedef struct muster_options {
  size_t struct_size;
  const char* rules;    /* The text of a rules file, or NULL for the default modes. */
  size_t threads;       /* For a tick. 0 is one for each core. */
  size_t max_tickets;   /* 0 is 10,000,000. */
  uint64_t first_match; /* Matches are numbered from this, or from 1. */
} muster_options;

typedef struct muster_attribute {
  size_t struct_size;
  const char* name;
  const char* value;
} muster_attribute;

typedef struct muster_ping {
  size_t struct_size;
  const char* datacenter; /* It is left out if the rules have no such data centre. */
  double milliseconds;
} muster_ping;

/* In a list of structs, all have the size that the first one states. */
typedef struct muster_player {
  size_t struct_size;
  uint64_t id;
  double rating;
  const void* payload; /* Up to 128 bytes, such as your own id. It comes back in their seat. */
  size_t payload_size;
  const char* const* roles; /* First choice first. None means any. */
  size_t role_count;
  const muster_ping* pings;
  size_t ping_count;
  const muster_attribute* attributes;
  size_t attribute_count;
  int64_t streak;
} muster_player;

typedef struct muster_ticket {
  size_t struct_size;
  const char* mode; /* Or several, as "duel|squads". */
  const muster_player* players;
  size_t player_count;
  const muster_attribute* attributes;
  size_t attribute_count;
  const uint64_t* recent;
  size_t recent_count;
  const uint64_t* blocked;
  size_t blocked_count;
  uint64_t flags;
} muster_ticket;
enum { MUSTER_CASUAL = 1, MUSTER_IGNORE_WINDOW = 2, MUSTER_NO_FILL = 4 };

/* A ticket that muster_enqueue takes ends in exactly one of these. Skip kinds that you do not know.
 */
enum { MUSTER_MATCH = 1, MUSTER_TICKET_ENDED = 2 };

typedef struct muster_event {
  size_t struct_size;
  int32_t kind;
  muster_code code; /* Why the ticket ended: it was rejected, cancelled, withdrawn or timed out. */
  const char* reason; /* The same in words. It may be empty. */
  uint64_t ticket;    /* The one that ended. */
  uint64_t match;
  const char* mode;
  const char* datacenter; /* Of a match, if its mode has base_ping. Or else empty. */
  size_t seat_count;      /* Those of the match, team by team, or the ticket's players. */
} muster_event;

/* `options` may be NULL. */
muster_code muster_create(const muster_options* options, muster_matchmaker** matchmaker);
/* All other calls must have returned. It does nothing for NULL. */
void muster_destroy(muster_matchmaker* matchmaker);

/* Any thread may call these three. The next tick applies them. `id` may be NULL. */
muster_code muster_enqueue(muster_matchmaker* matchmaker, const muster_ticket* ticket,
                           uint64_t* id);
muster_code muster_cancel_ticket(muster_matchmaker* matchmaker, uint64_t ticket);
muster_code muster_cancel_player(muster_matchmaker* matchmaker, uint64_t player);

/* One thread at a time may call the rest. */

/* Makes matches. `now_ms` is on any clock that never goes back. It is refused as busy (6013) until
 * the events of the last tick have been taken, so that none is lost. */
muster_code muster_tick(muster_matchmaker* matchmaker, int64_t now_ms);
/* MUSTER_NONE after the last. The event's text lives until the next tick. */
muster_code muster_next_event(muster_matchmaker* matchmaker, muster_event* event);
/* Of the event that was taken last, from 0. The seat's text lives until the next tick. */
muster_code muster_event_seat(muster_matchmaker* matchmaker, size_t index, muster_seat* seat);
/* Why the player waits, as of the last tick. The text lives until the next call of this. */
muster_code muster_explain(muster_matchmaker* matchmaker, uint64_t player, const char** summary);
/* The next tick puts them in force. After a failure, nothing has changed. */
muster_code muster_replace_rules(muster_matchmaker* matchmaker, const char* rules);

/* ---- A game server, for one match. One thread at a time. ---- */

typedef struct muster_game_server muster_game_server;

/* What is NULL or 0 comes from the MUSTER_ variables, which a spawned server has. */
typedef struct muster_game_server_options {
  size_t struct_size;
  const char* controller; /* HOST:PORT. */
  const char* key;
  const char* build;
  const char* datacenter;
  const char* mode;
  const char* address; /* With `port`, where players reach it. */
  uint64_t port;
} muster_game_server_options;

typedef struct muster_game {
  size_t struct_size;
  uint64_t match;
  const char* mode;
  size_t seat_count;
  uint64_t roster_version; /* It rises when the seats change. */
  uint32_t team_count;
  int32_t is_casual;
} muster_game;

enum { MUSTER_NO_RESULT = 0, MUSTER_WIN = 1, MUSTER_DRAW = 2, MUSTER_PLACEMENTS = 3 };
enum { MUSTER_COMPLETED = 0, MUSTER_SURRENDER = 1, MUSTER_ABORTED = 2, MUSTER_ABANDONED = 3 };

typedef struct muster_figure {
  size_t struct_size;
  uint64_t player;
  const char* name;
  double value;
} muster_figure;

typedef struct muster_result {
  size_t struct_size;
  uint32_t kind;
  uint32_t reason;
  uint64_t winner;        /* For a win: a team, from 0. */
  const uint32_t* places; /* For placements: one for each team. */
  size_t place_count;
  const muster_figure* figures;
  size_t figure_count;
} muster_result;

/* `options` may be NULL. */
muster_code muster_game_server_create(const muster_game_server_options* options,
                                      muster_game_server** server);
/* Tells Muster that it has stopped. It does nothing for NULL. */
void muster_game_server_destroy(muster_game_server* server);
/* Says that it can take a match. */
muster_code muster_game_server_ready(muster_game_server* server);
/* Sends what is due, and waits up to `wait_ms` for a datagram. Call it at least once a second. */
muster_code muster_game_server_poll(muster_game_server* server, uint32_t wait_ms);

/* These two give MUSTER_NONE until there is such. Their text lives until the next poll. */
muster_code muster_game_server_match(muster_game_server* server, muster_game* game);
muster_code muster_game_server_seat(muster_game_server* server, size_t index, muster_seat* seat);

/* Checks a join token, and reports the join. The seat's text lives until the next call of this. */
muster_code muster_game_server_admit(muster_game_server* server, const char* token,
                                     muster_seat* seat);
muster_code muster_game_server_player_left(muster_game_server* server, uint64_t player);
muster_code muster_game_server_player_eliminated(muster_game_server* server, uint64_t player);
/* Only the first call counts. Go on polling until it is finished. */
muster_code muster_game_server_end_game(muster_game_server* server, const muster_result* result);
/* 1 once the process may exit, and otherwise 0. */
int32_t muster_game_server_is_finished(const muster_game_server* server);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif

// Matches two players: go run duel.go
package main

// #cgo LDFLAGS: -lmuster
// #include <muster/muster.h>
// #include <stdlib.h>
import "C"

import (
	"fmt"
	"log"
	"runtime"
	"unsafe"
)

// The words for a failure belong to the thread, so a goroutine stays on it for both calls.
func check(call func() C.muster_code) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if code := call(); code != C.MUSTER_OK {
		log.Fatalf("%d: %s", code, C.GoString(C.muster_last_error()))
	}
}

func enqueue(matchmaker *C.muster_matchmaker, id uint64, name string, rating float64) {
	// What a struct points to must be in C's memory.
	mode, payload := C.CString("duel"), C.CBytes([]byte(name))
	player := (*C.muster_player)(C.calloc(1, C.sizeof_muster_player))
	defer C.free(unsafe.Pointer(mode))
	defer C.free(payload)
	defer C.free(unsafe.Pointer(player))

	*player = C.muster_player{struct_size: C.sizeof_muster_player, id: C.uint64_t(id),
		rating: C.double(rating), payload: payload, payload_size: C.size_t(len(name))}
	ticket := C.muster_ticket{struct_size: C.sizeof_muster_ticket, mode: mode, players: player, player_count: 1}
	check(func() C.muster_code { return C.muster_enqueue(matchmaker, &ticket, nil) })
}

func main() {
	options := C.muster_options{struct_size: C.sizeof_muster_options, rules: C.CString("[modes.duel]")}
	defer C.free(unsafe.Pointer(options.rules))
	var matchmaker *C.muster_matchmaker
	check(func() C.muster_code { return C.muster_create(&options, &matchmaker) })
	defer C.muster_destroy(matchmaker)

	enqueue(matchmaker, 1, "ann", 1500)
	enqueue(matchmaker, 2, "bo", 1540)
	check(func() C.muster_code { return C.muster_tick(matchmaker, 0) })

	event := C.muster_event{struct_size: C.sizeof_muster_event}
	seat := C.muster_seat{struct_size: C.sizeof_muster_seat}
	for C.muster_next_event(matchmaker, &event) == C.MUSTER_OK {
		for at := C.size_t(0); event.kind == C.MUSTER_MATCH && at < event.seat_count; at++ {
			check(func() C.muster_code { return C.muster_event_seat(matchmaker, at, &seat) })
			name := C.GoBytes(seat.payload, C.int(seat.payload_size))
			fmt.Printf("%s plays %s in team %d\n", name, C.GoString(event.mode), seat.team)
		}
	}
}

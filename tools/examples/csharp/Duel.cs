// Matches two players: mcs -unsafe Duel.cs && mono Duel.exe
using System;
using System.Runtime.InteropServices;
using System.Text;

// The structs of muster.h, for a 64-bit process.
#pragma warning disable 649
unsafe struct Options { public ulong StructSize; public byte* Rules; public ulong Threads, MaxTickets, FirstMatch; }
unsafe struct Player {
  public ulong StructSize, Id; public double Rating; public byte* Payload; public ulong PayloadSize;
  public IntPtr Roles, RoleCount, Pings, PingCount, Attributes, AttributeCount; public long Streak;
}
unsafe struct Ticket {
  public ulong StructSize; public byte* Mode; public Player* Players; public ulong PlayerCount;
  public IntPtr Attributes, AttributeCount, Recent, RecentCount, Blocked, BlockedCount; public ulong Flags;
}
struct Event {
  public ulong StructSize; public int Kind, Code; public IntPtr Reason; public ulong Ticket, Match;
  public IntPtr Mode, Datacenter; public ulong SeatCount;
}
unsafe struct Seat {
  public ulong StructSize, Player, Ticket; public double Rating; public IntPtr Role, TextId;
  public byte* Payload; public ulong PayloadSize; public uint Team; public int IsBot;
}

static unsafe class Duel {
  const int Ok = 0, Match = 1;

  [DllImport("muster")] static extern IntPtr muster_last_error();
  [DllImport("muster")] static extern int muster_create(Options* options, out IntPtr matchmaker);
  [DllImport("muster")] static extern void muster_destroy(IntPtr matchmaker);
  [DllImport("muster")] static extern int muster_enqueue(IntPtr matchmaker, Ticket* ticket, ulong* id);
  [DllImport("muster")] static extern int muster_tick(IntPtr matchmaker, long nowMs);
  [DllImport("muster")] static extern int muster_next_event(IntPtr matchmaker, Event* next);
  [DllImport("muster")] static extern int muster_event_seat(IntPtr matchmaker, ulong index, Seat* seat);

  static void Check(int code) {
    if (code != Ok) throw new InvalidOperationException($"{code}: {Marshal.PtrToStringUTF8(muster_last_error())}");
  }

  static byte[] Text(string text) => Encoding.UTF8.GetBytes(text + "\0");

  static void Enqueue(IntPtr matchmaker, ulong id, string name, double rating) {
    fixed (byte* mode = Text("duel"), payload = Text(name)) {
      var player = new Player {
        StructSize = (ulong)sizeof(Player), Id = id, Rating = rating,
        Payload = payload, PayloadSize = (ulong)Encoding.UTF8.GetByteCount(name),
      };
      var ticket = new Ticket { StructSize = (ulong)sizeof(Ticket), Mode = mode, Players = &player, PlayerCount = 1 };
      Check(muster_enqueue(matchmaker, &ticket, null));
    }
  }

  static void Main() {
    IntPtr matchmaker;
    fixed (byte* rules = Text("[modes.duel]")) {
      var options = new Options { StructSize = (ulong)sizeof(Options), Rules = rules };
      Check(muster_create(&options, out matchmaker));
    }
    Enqueue(matchmaker, 1, "ann", 1500);
    Enqueue(matchmaker, 2, "bo", 1540);
    Check(muster_tick(matchmaker, 0));

    var next = new Event { StructSize = (ulong)sizeof(Event) };
    var seat = new Seat { StructSize = (ulong)sizeof(Seat) };
    while (muster_next_event(matchmaker, &next) == Ok) {
      for (ulong at = 0; next.Kind == Match && at < next.SeatCount; ++at) {
        Check(muster_event_seat(matchmaker, at, &seat));
        var name = Encoding.UTF8.GetString(seat.Payload, (int)seat.PayloadSize);
        Console.WriteLine($"{name} plays {Marshal.PtrToStringUTF8(next.Mode)} in team {seat.Team}");
      }
    }
    muster_destroy(matchmaker);
  }
}

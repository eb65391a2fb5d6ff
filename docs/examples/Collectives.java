// Calls libmpimgr.so through the Foreign Function API of Java 22 and later, and checks the answers.
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.MemorySegment.NULL;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

public class Collectives {
  static final int MPIMGR_BYTE = 1, MPIMGR_FLOAT64 = 11, MPIMGR_FLOAT64_LOC = 43;
  static final int MPIMGR_SUM = 101, MPIMGR_MAXLOC = 112;

  static final Linker LINKER = Linker.nativeLinker();
  static SymbolLookup library;

  /** Calls a function that returns a status. An Integer is an int32_t, a Long an int64_t, all else a pointer. */
  static void call(String name, Object... arguments) throws Throwable {
    MemoryLayout[] layouts = Arrays.stream(arguments)
        .map(a -> a instanceof Integer ? JAVA_INT : a instanceof Long ? JAVA_LONG : ADDRESS)
        .toArray(MemoryLayout[]::new);
    var function = LINKER.downcallHandle(library.find(name).orElseThrow(), FunctionDescriptor.of(JAVA_INT, layouts));
    if ((int) function.invokeWithArguments(arguments) == 0) return;
    var lastError = LINKER.downcallHandle(library.find("mpimgr_last_error").orElseThrow(),
                                          FunctionDescriptor.of(ADDRESS));
    throw new IllegalStateException(((MemorySegment) lastError.invoke()).reinterpret(Long.MAX_VALUE).getString(0));
  }

  /** Copies out the bytes of a buffer that the library made, and frees it. */
  static byte[] take(Arena arena, MemorySegment buffer) throws Throwable {
    MemorySegment data = arena.allocate(ADDRESS), count = arena.allocate(JAVA_LONG);
    call("mpimgr_buffer_data", buffer.get(ADDRESS, 0), data, count);
    byte[] bytes = data.get(ADDRESS, 0).reinterpret(count.get(JAVA_LONG, 0)).toArray(JAVA_BYTE);
    call("mpimgr_buffer_free", buffer);
    return bytes;
  }

  static void check(boolean right, String what) {
    if (!right) throw new AssertionError(what + " is wrong");
  }

  static void communicate(Arena arena, MemorySegment world, int rank, int size) throws Throwable {
    MemorySegment values = arena.allocateFrom(JAVA_DOUBLE, 1.0, rank);
    call("mpimgr_allreduce", world, values, values, 2L, MPIMGR_FLOAT64, MPIMGR_SUM);
    check(Arrays.equals(values.toArray(JAVA_DOUBLE), new double[] {size, size * (size - 1) / 2}), "the sum");

    // The maximum with its index: struct { double value; int64_t index; }.
    MemorySegment peak = arena.allocate(MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG));
    peak.set(JAVA_DOUBLE, 0, 5.0 - Math.abs(rank - size / 2));
    peak.set(JAVA_LONG, 8, rank);
    call("mpimgr_allreduce", world, peak, peak, 1L, MPIMGR_FLOAT64_LOC, MPIMGR_MAXLOC);
    check(peak.get(JAVA_DOUBLE, 0) == 5.0 && peak.get(JAVA_LONG, 8) == size / 2, "the maximum");

    MemorySegment buffer = arena.allocate(ADDRESS);
    MemorySegment word = arena.allocateFrom(JAVA_BYTE, ("\u03c0" + rank).getBytes(UTF_8));
    call("mpimgr_concatenate", world, word, word.byteSize(), buffer);
    String words = IntStream.range(0, size).mapToObj(r -> "\u03c0" + r).collect(Collectors.joining());
    check(new String(take(arena, buffer), UTF_8).equals(words), "the text");

    // A packet goes round the ring, and its receiver does not know its length.
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MemorySegment packet = arena.allocateFrom(JAVA_BYTE, "ab".repeat(1000 * rank).getBytes(UTF_8));
    call("mpimgr_sendrecv_alloc", world, packet, packet.byteSize(), MPIMGR_BYTE, next, 0, previous, 0,
         NULL, NULL, buffer);
    check(new String(take(arena, buffer), UTF_8).equals("ab".repeat(1000 * previous)), "the packet");
  }

  /** The JVM finds a null pointer by catching SIGSEGV, so this is fatal if UCX has taken that signal. */
  static boolean catchesNullPointer(int[] none) {
    try {
      return none.length < 0;
    } catch (NullPointerException expected) {
      return true;
    }
  }

  public static void main(String[] arguments) throws Throwable {
    if (!"".equals(System.getenv("UCX_ERROR_SIGNALS"))) {
      throw new IllegalStateException("start Java with UCX_ERROR_SIGNALS set and empty");
    }
    library = SymbolLookup.libraryLookup(System.getenv().getOrDefault("MPIMGR_LIBRARY", "libmpimgr.so.1"),
                                         Arena.global());
    call("mpimgr_init", NULL);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment handle = arena.allocate(ADDRESS), number = arena.allocate(JAVA_INT);
      call("mpimgr_comm_world", handle);
      MemorySegment world = handle.get(ADDRESS, 0);
      call("mpimgr_comm_rank", world, number);
      int rank = number.get(JAVA_INT, 0);
      call("mpimgr_comm_size", world, number);
      int size = number.get(JAVA_INT, 0);

      check(catchesNullPointer(null), "the null pointer");
      communicate(arena, world, rank, size);
      if (rank == 0) System.out.println("right on " + size + " ranks");
      call("mpimgr_comm_free", handle);
    }
    call("mpimgr_finalize");
  }
}

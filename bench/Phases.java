import java.util.Map;

/** Three programs whose behaviour changes suddenly. Scale multiplies both the live data and the work. */
public final class Phases {
    public static void main(String[] args) throws Exception {
        Harness.main(Map.of("compiler", Compiler::run, "join", Join::run, "snapshots", Snapshots::run), args);
    }

    /** Whole-program builds: each stage makes a new form of every function and drops the last. */
    static final class Compiler {
        static final class Unit { Token tokens; Expression tree; Instruction first, last; byte[] code; }
        static final class Token { long kind; Token next; byte[] text; }
        static final class Expression { long op; Expression left, right; byte[] name; }
        static final class Instruction { long op; Instruction next, a, b; }

        static void lex(Unit unit, int count, Harness.Rng rng) {
            for (int i = 0; i < count; i++) {
                Token token = new Token();
                int kind = rng.below(64);
                token.kind = kind;
                token.next = unit.tokens;
                unit.tokens = token;
                if (kind < 32) token.text = new byte[1 + kind / 2];
            }
        }

        static Expression parse(Unit unit, int count, Harness.Rng rng) {
            if (count == 0) return null;
            Expression node = new Expression();
            Token token = unit.tokens;
            unit.tokens = token.next;
            node.op = token.kind;
            node.name = token.text;
            int left = rng.below(count);
            node.left = parse(unit, left, rng);
            node.right = parse(unit, count - 1 - left, rng);
            return node;
        }

        static Instruction lower(Unit unit, Expression node) {
            if (node == null) return null;
            Instruction a = lower(unit, node.left);
            Instruction b = lower(unit, node.right);
            Instruction instruction = new Instruction();
            instruction.op = node.op + (node.name == null ? 0 : 64 * node.name.length);
            instruction.a = a;
            instruction.b = b;
            if (unit.last == null) unit.first = instruction; else unit.last.next = instruction;
            unit.last = instruction;
            return instruction;
        }

        /** Forwards operands, deletes some instructions and inserts others. */
        static void optimise(Unit unit, int pass) {
            for (Instruction at = unit.first; at != null; at = at.next) {
                long rule = (at.op + pass) & 15;
                if (rule < 4) {
                    if (at.a != null) at.a = at.a.b;
                } else if (rule == 4) {
                    if (at.next != null) at.next = at.next.next;
                } else if (rule == 5) {
                    Instruction spill = new Instruction();
                    spill.op = at.op + 3;
                    spill.a = at;
                    spill.next = at.next;
                    at.next = spill;
                }
            }
        }

        static int emit(Unit unit) {
            int count = 0;
            for (Instruction at = unit.first; at != null; at = at.next) count++;
            byte[] code = new byte[3 * count];
            int end = 0;
            for (Instruction at = unit.first; at != null; at = at.next) {
                code[end++] = (byte) at.op;
                code[end++] = (byte) (at.a == null ? 0 : at.a.op);
                code[end++] = (byte) (at.b == null ? 0 : at.b.op);
            }
            unit.code = code;
            unit.first = null;
            unit.last = null;
            return end;
        }

        static long build(int size, Harness.Rng rng, Harness.Ticker ticker) {
            Unit[] units = new Unit[size];
            for (int i = 0; i < size; i++) {
                Unit unit = new Unit();
                units[i] = unit;
                int count = 16 + rng.below(480);
                lex(unit, count, rng);
                unit.tree = parse(unit, count, rng);
                ticker.tick();
            }
            for (Unit unit : units) {
                lower(unit, unit.tree);
                unit.tree = null;
                ticker.tick();
            }
            for (int pass = 0; pass < 2; pass++) {
                for (Unit unit : units) {
                    optimise(unit, pass);
                    ticker.tick();
                }
            }
            int total = 0;
            for (Unit unit : units) {
                total += emit(unit);
                ticker.tick();
            }
            byte[] image = new byte[total];
            int end = 0;
            long sum = 0;
            for (Unit unit : units) {
                System.arraycopy(unit.code, 0, image, end, unit.code.length);
                for (int at = 0; at < unit.code.length; at += 7) sum = Harness.mix(sum, image[end + at]);
                end += unit.code.length;
                ticker.tick();
            }
            return sum;
        }

        static long run(long seed, double scale, Harness.Ticker ticker) {
            Harness.Rng rng = new Harness.Rng(seed);
            long sum = 0;
            for (int functions : new int[] {13_000, 2_000, 15_000, 9_000}) {
                sum = Harness.mix(sum, build(Harness.scaled(functions, scale), rng, ticker));
            }
            return sum;
        }
    }

    /** Hash joins: a table grows and rehashes while all survives, is probed while nothing does, and is dropped. */
    static final class Join {
        static final class Row { long key; Row next; byte[] columns; }
        static final class Result { Result next; byte[] columns; }

        static int bucket(long key, int buckets) {
            return (int) ((key * 0x9e3779b97f4a7c15L) >>> 33) & (buckets - 1);
        }

        static void link(Row[] table, Row row) {
            int at = bucket(row.key, table.length);
            row.next = table[at];
            table[at] = row;
        }

        static Row[] rehash(Row[] table, Harness.Ticker ticker) {
            Row[] larger = new Row[2 * table.length];
            for (int i = 0; i < table.length; i++) {
                for (Row row = table[i]; row != null; ) {
                    Row next = row.next;
                    link(larger, row);
                    row = next;
                }
                if (i % 256 == 0) ticker.tick();
            }
            return larger;
        }

        static long query(int rows, Harness.Rng rng, Harness.Ticker ticker) {
            Row[] table = new Row[16];
            for (int i = 0; i < rows; i++) {
                if (i == table.length / 4 * 3) table = rehash(table, ticker);
                Row row = new Row();
                row.key = rng.below(rows);
                row.columns = new byte[16 + rng.below(64)];
                row.columns[0] = (byte) i;
                link(table, row);
                if (i % 256 == 0) ticker.tick();
            }
            long sum = 0;
            for (int done = 0; done < rows; done += 256) {
                Result batch = null;
                for (int k = 0; k < 256; k++) {
                    long key = rng.below(rows);
                    for (Row row = table[bucket(key, table.length)]; row != null; row = row.next) {
                        if (row.key != key) continue;
                        Result result = new Result();
                        result.next = batch;
                        batch = result;
                        result.columns = new byte[row.columns.length + 160];
                        System.arraycopy(row.columns, 0, result.columns, 0, row.columns.length);
                    }
                }
                for (; batch != null; batch = batch.next) {
                    sum = Harness.mix(sum, batch.columns[0] + batch.columns.length);
                }
                ticker.tick();
            }
            return sum;
        }

        static long run(long seed, double scale, Harness.Ticker ticker) {
            Harness.Rng rng = new Harness.Rng(seed);
            long sum = 0;
            for (int rows : new int[] {1_400_000, 50_000, 200_000, 2_000_000, 50_000, 700_000}) {
                sum = Harness.mix(sum, query(Harness.scaled(rows, scale), rng, ticker));
            }
            return sum;
        }
    }

    /** A persistent trie, updated by path copying, whose history is kept for a while and released at once. */
    static final class Snapshots {
        static final class Record { long version; byte[] data; }

        static final int BITS = 4;
        static final int WIDTH = 1 << BITS;

        static Record record(long version, Harness.Rng rng) {
            Record record = new Record();
            record.version = version;
            record.data = new byte[16 + rng.below(64)];
            return record;
        }

        static Object[] load(int shift, int first, int size, Harness.Rng rng, Harness.Ticker ticker) {
            Object[] node = new Object[WIDTH];
            for (int i = 0; i < WIDTH && first + (i << shift) < size; i++) {
                int key = first + (i << shift);
                node[i] = shift == 0 ? record(key, rng) : load(shift - BITS, key, size, rng, ticker);
            }
            if (shift == BITS) ticker.tick();
            return node;
        }

        static Object[] with(Object[] node, int shift, int key, long version, Harness.Rng rng) {
            int at = (key >> shift) % WIDTH;
            Object child = shift == 0
                    ? record(version, rng) : with((Object[]) node[at], shift - BITS, key, version, rng);
            Object[] copy = new Object[WIDTH];
            System.arraycopy(node, 0, copy, 0, WIDTH);
            copy[at] = child;
            return copy;
        }

        static long read(Object[] node, int shift, int key) {
            for (; shift > 0; shift -= BITS) node = (Object[]) node[(key >> shift) % WIDTH];
            Record record = (Record) node[key % WIDTH];
            return record.version + record.data.length;
        }

        static long run(long seed, double scale, Harness.Ticker ticker) {
            Harness.Rng rng = new Harness.Rng(seed);
            int size = Harness.scaled(1_000_000, scale);
            int shift = 0;
            while ((size - 1) >> shift >= WIDTH) shift += BITS;
            Object[] root = load(shift, 0, size, rng, ticker);
            int versions = Harness.scaled(80_000, scale);
            int hot = Harness.scaled(2_000, scale);
            long sum = 0;
            for (int epoch = 0; epoch < 4; epoch++) {
                // Transactions of four writes, under a reader that needs every version.
                Object[] history = new Object[versions];
                for (int i = 0; i < versions; i++) {
                    for (int k = 0; k < 4; k++) root = with(root, shift, rng.below(size), i, rng);
                    history[i] = root;
                    if (i % 16 == 0) ticker.tick();
                }
                for (int i = 0; i < versions; i++) {
                    sum = Harness.mix(sum, read((Object[]) history[i], shift, rng.below(size)));
                    if (i % 64 == 0) ticker.tick();
                }
                history = null;
                // A burst on a few keys, with no history.
                int first = rng.below(size - hot + 1);
                for (int i = 0; i < 10 * versions; i++) {
                    root = with(root, shift, first + rng.below(hot), i, rng);
                    sum = Harness.mix(sum, read(root, shift, first + rng.below(hot)));
                    if (i % 64 == 0) ticker.tick();
                }
            }
            return sum;
        }
    }
}

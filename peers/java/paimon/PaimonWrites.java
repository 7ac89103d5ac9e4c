import com.google.gson.JsonObject;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.UUID;
import java.util.function.ToIntFunction;
import org.apache.paimon.crosspartition.IndexBootstrap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.index.BucketAssigner;
import org.apache.paimon.index.HashBucketAssigner;
import org.apache.paimon.index.SimpleHashBucketAssigner;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.RowPartitionKeyExtractor;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;

/** Changes a key table as Paimon's engines do: with their bucket assigner, compactor and expiry. */
final class PaimonWrites {
  /** Writes `rows` in one commit. Those whose place in `deleted` is true are deletions. */
  static Object merge(Table table, JsonObject request) throws Exception {
    boolean overwrite = request.get("overwrite").getAsBoolean();
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    if (overwrite) builder = builder.withOverwrite();
    var stored = (FileStoreTable) table;
    var deleted = request.getAsJsonArray("deleted").iterator();
    try (var disk = IOManager.create(System.getProperty("java.io.tmpdir"));
        var write = builder.newWrite();
        var commit = builder.newCommit()) {
      write.withIOManager(disk);
      ToIntFunction<InternalRow> bucket =
          switch (stored.bucketMode().name()) {
            case "HASH_DYNAMIC" -> dynamicBuckets(stored, overwrite);
            // Paimon's releases have different names for this mode.
            case "CROSS_PARTITION", "KEY_DYNAMIC" -> storedBuckets(stored);
            default -> write::getBucket;
          };
      for (Object plain : (List<?>) Wire.decode(request.get("rows"))) {
        var row = (InternalRow) PaimonValues.toInternal(plain, table.rowType());
        if (deleted.next().getAsBoolean()) row.setRowKind(RowKind.DELETE);
        write.write(row, bucket.applyAsInt(row));
      }
      commit.commit(write.prepareCommit());
    }
    return null;
  }

  static Object compact(Table table, JsonObject request) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (var disk = IOManager.create(System.getProperty("java.io.tmpdir"));
        var write = builder.newWrite();
        var commit = builder.newCommit()) {
      write.withIOManager(disk);
      for (var entry : ((FileStoreTable) table).newSnapshotReader().bucketEntries()) {
        write.compact(entry.partition(), entry.bucket(), request.get("full").getAsBoolean());
      }
      commit.commit(write.prepareCommit());
    }
    return null;
  }

  /** Keeps the newest `keep` snapshots, and gives the number that it removed. */
  static Object expire(Table table, JsonObject request) {
    int keep = request.get("keep").getAsInt();
    var config = ExpireConfig.builder().snapshotRetainMin(keep).snapshotRetainMax(keep);
    return table.newExpireSnapshots().config(config.snapshotMaxDeletes(1000).build()).expire();
  }

  static Object rollback(Table table, JsonObject request) {
    table.rollbackTo(request.get("snapshot").getAsLong());
    return null;
  }

  /**
   * For a table whose key lacks a partition column, and rows that stay in their partitions. A map
   * stands in for the RocksDB that engines fill from the same bootstrap.
   */
  private static ToIntFunction<InternalRow> storedBuckets(FileStoreTable table) throws IOException {
    RowType type = IndexBootstrap.bootstrapType(table.schema());
    var buckets = new HashMap<List<String>, Integer>();
    int last = type.getFieldCount() - 1;
    new IndexBootstrap(table)
        .bootstrap(1, 0, row -> buckets.put(keyOf(table, type, row), row.getInt(last)));
    return row -> buckets.getOrDefault(keyOf(table, table.rowType(), row), 0);
  }

  private static List<String> keyOf(Table table, RowType type, InternalRow row) {
    return table.primaryKeys().stream()
        .map(type::getFieldIndex)
        .map(i -> InternalRow.createFieldGetter(type.getTypeAt(i), i).getFieldOrNull(row))
        .map(String::valueOf)
        .toList();
  }

  private static ToIntFunction<InternalRow> dynamicBuckets(FileStoreTable table, boolean fresh) {
    long rows = table.coreOptions().dynamicBucketTargetRowNum();
    int most = table.coreOptions().dynamicBucketMaxBuckets();
    BucketAssigner assigner =
        fresh
            ? new SimpleHashBucketAssigner(1, 0, rows, most)
            : new HashBucketAssigner(
                table.snapshotManager(),
                UUID.randomUUID().toString(),
                table.store().newIndexFileHandler(),
                /* numChannels= */ 1,
                /* numAssigners= */ 1,
                /* assignId= */ 0,
                rows,
                most);
    var keys = new RowPartitionKeyExtractor(table.schema());
    return row -> assigner.assign(keys.partition(row), keys.trimmedPrimaryKey(row).hashCode());
  }
}

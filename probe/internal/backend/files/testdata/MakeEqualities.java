import java.io.File;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Files;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Writes lakes/iceberg_keys, whose rows are deleted by equality, with Iceberg's Java library. Beside it,
 * iceberg_keys.SNAPSHOT.parquet holds what that library reads from each snapshot.
 *
 * <p>Usage, in this folder: java -cp "$DRIFTLINE_TOOLS_DIR/iceberg/*" MakeEqualities.java
 */
public class MakeEqualities {
  static final String NAME = "iceberg_keys";
  static final OffsetDateTime START = OffsetDateTime.parse("2031-01-05T00:00:00Z");
  static Table table;

  public static void main(String[] args) throws Exception {
    Schema schema = new Schema(
        NestedField.required(1, "id", Types.IntegerType.get()),
        NestedField.optional(2, "region", Types.StringType.get()),
        NestedField.optional(3, "fee", Types.DecimalType.of(9, 2)),
        NestedField.optional(4, "at", Types.TimestampType.withZone()),
        NestedField.optional(5, "box", Types.StructType.of(
            NestedField.optional(6, "w", Types.IntegerType.get()), NestedField.optional(7, "h", Types.IntegerType.get()))));
    Configuration settings = new Configuration();
    settings.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem"); // which writes no .crc files
    File written = new File("/tmp/warehouse", NAME);
    table = new HadoopTables(settings).create(schema, PartitionSpec.builderFor(schema).identity("region").build(),
        Map.of("format-version", "3", "write.metadata.delete-after-commit.enabled", "true",
            "write.metadata.previous-versions-max", "1"),
        written.toURI().toString());

    DataFile north = data("north", 1, 2, 3, 4, 5, 6, 7, 8);
    table.newAppend().appendFile(north).appendFile(data("south", 1, 2, 3, 4, 5, 6, 7, 8)).appendFile(data(null, 1, 2)).commit();
    expect();

    // An upsert. Its keys delete only older rows, and only in their own partition.
    table.newRowDelta().addRows(data("north", 2, 9)).addDeletes(keys("north", List.of("id"), 1, 2, 9))
        .addDeletes(keys(null, List.of("id"), 2)).commit();
    expect();

    // Two columns, one of them NULL; a field of a struct; and a deletion vector.
    try (var vectors = new BaseDVFileWriter(OutputFileFactory.builderFor(table, 1, 1).format(FileFormat.PUFFIN).build(), path -> null)) {
      vectors.delete(north.location(), 0, table.spec(), north.partition());
      vectors.delete(north.location(), 3, table.spec(), north.partition());
      vectors.close();
      table.newRowDelta().addDeletes(keys("south", List.of("fee", "at"), 3, 4)).addDeletes(keys("north", List.of("box.h"), 7))
          .addDeletes(vectors.result().deleteFiles().get(0)).commit();
    }
    expect();

    // With no partitions, keys delete everywhere. Their column has been widened and renamed since the rows were written.
    table.updateSpec().removeField("region").commit();
    table.updateSchema().updateColumn("id", Types.LongType.get()).commit();
    table.updateSchema().renameColumn("id", "key").commit();
    table.newRowDelta().addRows(data(null, 5)).addDeletes(keys(null, List.of("key"), 5, 9)).commit();
    expect();

    if (new ProcessBuilder("mv", written.toString(), "lakes/" + NAME).start().waitFor() != 0) {
      throw new IllegalStateException("cannot move the table");
    }
  }

  static Record row(String region, int id) {
    Schema schema = table.schema();
    Record box = GenericRecord.create(schema.findType("box").asStructType()).copy("w", id + 1, "h", id);
    Record row = GenericRecord.create(schema);
    List<Object> values = Arrays.asList(
        schema.findField("id") != null ? (Object) id : (Object) (long) id, region,
        id % 3 == 0 ? null : BigDecimal.valueOf(id * 25, 2), START.plusNanos(id % 3 * 1000), box);
    for (int i = 0; i < values.size(); i++) {
      row.set(i, values.get(i));
    }
    return row;
  }

  static StructLike partition(String region) {
    if (table.spec().isUnpartitioned()) {
      return null;
    }
    Record partition = GenericRecord.create(table.spec().partitionType());
    partition.set(0, region);
    return partition;
  }

  static EncryptedOutputFile newFile() {
    return EncryptedFiles.plainAsEncryptedOutput(
        table.io().newOutputFile(table.location() + "/data/" + UUID.randomUUID() + ".parquet"));
  }

  static DataFile data(String region, int... ids) throws Exception {
    var writer = new GenericAppenderFactory(table.schema(), table.spec()).newDataWriter(newFile(), FileFormat.PARQUET, partition(region));
    try (writer) {
      for (int id : ids) {
        writer.write(row(region, id));
      }
    }
    return writer.toDataFile();
  }

  /** Deletes by some columns of the rows with these IDs. The file holds whole rows, as Flink's may. */
  static DeleteFile keys(String region, List<String> columns, int... ids) throws Exception {
    int[] fields = columns.stream().mapToInt(name -> table.schema().findField(name).fieldId()).toArray();
    var writer = new GenericAppenderFactory(table.schema(), table.spec(), fields, table.schema(), null)
        .newEqDeleteWriter(newFile(), FileFormat.PARQUET, partition(region));
    try (writer) {
      for (int id : ids) {
        writer.write(row(region, id));
      }
    }
    return writer.toDeleteFile();
  }

  static void expect() throws Exception {
    Path path = Path.of("lakes", NAME + "." + table.currentSnapshot().snapshotId() + ".parquet");
    try (var rows = IcebergGenerics.read(table).build();
        var out = new GenericAppenderFactory(table.schema()).newAppender(Files.localOutput(path.toFile()), FileFormat.PARQUET)) {
      out.addAll(rows);
    }
  }
}

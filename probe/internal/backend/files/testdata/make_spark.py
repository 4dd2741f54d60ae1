"""Writes the files under spark/ with Spark.

Each calendar/NAME.parquet is in the old calendar, and NAME.read.parquet holds what Spark reads from it.
The folder stream/ is a stream's output after four batches, with one file that no batch committed.
Usage: python make_spark.py
"""

import os
import shutil
import tempfile
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

OUT = Path(__file__).parent / "spark"
MOMENTS = [
    "0001-01-01 00:00:00",
    "0100-03-01 00:00:00",
    "1000-02-28 23:59:59.999999",
    "1500-03-01 00:30:00",
    "1582-10-04 23:59:59",
    "1582-10-15 00:00:00",
    "1753-01-01 00:00:00",
    "1883-11-19 00:00:00",
    "1899-12-30 00:00:00",
    "1900-01-02 00:00:00",
    "2031-01-05 06:30:00",
]


def write_one(rows: DataFrame, path: Path, scratch: Path) -> None:
    rows.coalesce(1).write.mode("overwrite").parquet(str(scratch / "one"))
    shutil.move(next((scratch / "one").glob("*.parquet")), path)


def calendar(spark: SparkSession, scratch: Path, name: str, zone: str, stored_as: str) -> None:
    def mode(word: str) -> None:
        spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", word)
        spark.conf.set("spark.sql.parquet.int96RebaseModeInWrite", word)

    spark.conf.set("spark.sql.session.timeZone", zone)
    spark.conf.set("spark.sql.parquet.outputTimestampType", stored_as)
    texts = ", ".join(f"('{moment}')" for moment in MOMENTS)
    rows = spark.sql(
        "SELECT t AS text, date(t) AS day, timestamp(t) AS instant, CAST(t AS TIMESTAMP_NTZ) AS clock, "
        f"struct(array(date(t)) AS days, map(1, timestamp(t)) AS instants) AS box FROM VALUES {texts}, (NULL) AS v(t)"
    )
    path = OUT / "calendar" / f"{name}.parquet"
    mode("LEGACY")
    write_one(rows, path, scratch)
    mode("CORRECTED")
    write_one(spark.read.parquet(str(path)), path.with_suffix(".read.parquet"), scratch)


def stream(spark: SparkSession, scratch: Path) -> None:
    spark.conf.set("spark.sql.streaming.fileSink.log.compactInterval", "3")
    source, sink = scratch / "in", scratch / "stream"
    source.mkdir()
    for n in range(4):
        (source / f"{n}.csv").write_text(f"{n},a b\n")
    rows = spark.readStream.option("maxFilesPerTrigger", 1).csv(str(source), "id long, kind string")
    writer = rows.writeStream.partitionBy("kind").option("checkpointLocation", str(scratch / "checkpoint"))
    writer.trigger(availableNow=True).start(str(sink), "parquet").awaitTermination()
    first = next(sink.glob("*/*.parquet"))
    shutil.copy(first, first.with_name("part-00000-of-a-failed-task.parquet"))
    assert spark.read.parquet(str(sink)).count() == 4
    shutil.copytree(sink, OUT / "stream", ignore=shutil.ignore_patterns("*.crc"))


if __name__ == "__main__":
    shutil.rmtree(OUT, ignore_errors=True)
    (OUT / "calendar").mkdir(parents=True)
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    session = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
    with tempfile.TemporaryDirectory() as folder:
        calendar(session, Path(folder), "utc", "UTC", "TIMESTAMP_MICROS")
        calendar(session, Path(folder), "los_angeles", "America/Los_Angeles", "INT96")
        calendar(session, Path(folder), "kolkata", "Asia/Kolkata", "TIMESTAMP_MICROS")
        calendar(session, Path(folder), "offset", "+02:00", "INT96")
        stream(session, Path(folder))

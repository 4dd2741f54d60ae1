definitions:
  nodes:
    "@read_1":
      op: Read
      method_name: read_parquet
      name: regions
      profile: shop
      read_kwargs: [[hash_path, memtables/regions.parquet], [read_path, memtables/regions.parquet]]
      schema_ref: regions
  schemas:
    regions:
      region: {op: DataType, type: String, nullable: true}
expression: {node_ref: "@read_1"}

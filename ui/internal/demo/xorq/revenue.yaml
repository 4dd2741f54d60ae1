definitions:
  nodes:
    "@databasetable_1": {op: DatabaseTable, table: orders, profile: shop, namespace: {catalog: ~, database: ~}, schema_ref: orders}
    "@project_1":
      op: Project
      parent: {node_ref: "@databasetable_1"}
      values:
        region: {op: Field, name: region, relation: {node_ref: "@databasetable_1"}}
        total: {op: Field, name: total, relation: {node_ref: "@databasetable_1"}}
  schemas:
    orders:
      id: {op: DataType, type: Int64, nullable: false}
      customer_id: {op: DataType, type: Int64, nullable: true}
      region: {op: DataType, type: String, nullable: true}
      total: {op: DataType, type: Decimal, precision: 18, scale: 2, nullable: true}
      placed_at: {op: DataType, type: Timestamp, timezone: ~, scale: ~, nullable: true}
expression: {node_ref: "@project_1"}

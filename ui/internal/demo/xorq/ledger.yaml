definitions:
  nodes:
    "@read_1": {op: Read, method_name: read_json, name: ledger, profile: shop, read_kwargs: [[hash_path, ledger.json]], schema_ref: ledger}
  schemas:
    ledger:
      id: {op: DataType, type: Int64, nullable: true}
expression: {node_ref: "@read_1"}

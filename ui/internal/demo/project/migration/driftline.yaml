version: 1
source: {type: database, uri: "sqlite://billing_old.sqlite", table: "*"}
target: {type: database, uri: "sqlite://billing_new.sqlite", table: "*"}

source: {path: testdata/example/legacy.csv}
target: {path: testdata/example/modern.csv}
primary_keys: [id]
default_absolute_tolerance: 0.01

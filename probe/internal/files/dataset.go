package files

import (
	"context"
	"fmt"

	"driftline/model"
)

func ownSchema(ctx context.Context, source model.Source) (model.Schema, error) {
	inputs, err := inputsOf(ctx, source)
	if err != nil {
		return nil, err
	}
	if len(inputs) > 1 || formatOf(inputs[0].Path) != model.FormatParquet {
		return nil, fmt.Errorf("%s: only a single Parquet file can be read", source)
	}
	footer, err := readFooter(ctx, inputs[0])
	return footer.schema, err
}

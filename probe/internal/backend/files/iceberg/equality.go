package iceberg

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"time"

	"driftline/model"
	"driftline/probe/internal/backend/files/lake"
)

// equalitiesOf groups files of keys by the columns that they have.
func (t *table) equalitiesOf(entries []entry) (groups []lake.EqualityDeletes, _ error) {
	places := map[string]int{}
	for _, e := range entries {
		ids, isGlobal := equalityIDs(e), t.isUnpartitioned(e)
		if len(ids) == 0 {
			return nil, errors.New("a file of equality deletes names no column")
		}
		kind := fmt.Sprint(ids, isGlobal)
		if _, isKnown := places[kind]; !isKnown {
			group := lake.EqualityDeletes{Global: isGlobal}
			for _, id := range ids {
				key, err := t.keyOf(id)
				if err != nil {
					return nil, err
				}
				group.Keys = append(group.Keys, key)
			}
			places[kind], groups = len(groups), append(groups, group)
		}
		group := &groups[places[kind]]
		group.Files = append(group.Files, t.fileOf(e))
	}
	return groups, nil
}

func equalityIDs(e entry) (ids []int) {
	listed, _ := e.record["equality_ids"].([]any)
	for _, id := range listed {
		ids = append(ids, int(record{"id": id}.number("id")))
	}
	slices.Sort(ids)
	return ids
}

// isUnpartitioned also holds for a spec whose fields were all dropped, which version 1 keeps as void.
func (t *table) isUnpartitioned(e entry) bool {
	for _, spec := range t.PartitionSpecs {
		if spec.ID == e.spec {
			return !slices.ContainsFunc(spec.Fields, func(f partitionField) bool { return f.Transform != "void" })
		}
	}
	return len(e.part("partition")) == 0
}

// partitionOf is equal for the files of one partition, even if a column's type was widened between them.
func partitionOf(e entry) string {
	values, text := e.part("partition"), fmt.Sprint(e.spec)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch value := values[name].(type) {
		case nil:
			text += " null"
		case float32:
			text += fmt.Sprintf(" %q", fmt.Sprint(float64(value)))
		case time.Time:
			text += fmt.Sprintf(" %q", value.UTC().Format(time.RFC3339Nano))
		case *big.Rat:
			text += fmt.Sprintf(" %q", value.RatString())
		default:
			text += fmt.Sprintf(" %q", fmt.Sprint(value))
		}
	}
	return text
}

// keyOf finds a field by its ID. A key still deletes after its column was dropped, so older schemas count too.
func (t *table) keyOf(id int) (lake.Field, error) {
	if key, found := pathTo(id, t.fields); found {
		return key, nil
	}
	for _, s := range slices.Backward(t.Schemas) {
		fields, err := t.fieldsOf(s.ID)
		if err != nil {
			return lake.Field{}, err
		}
		if key, found := pathTo(id, fields); found {
			key.Name = "" // another column may have its name now
			return key, nil
		}
	}
	return lake.Field{}, fmt.Errorf("equality deletes name the field %d, which is in no schema of the table", id)
}

// pathTo returns the column that holds a field, with no other field left in its structs.
func pathTo(id int, fields []lake.Field) (lake.Field, bool) {
	for _, field := range fields {
		if field.ID == id {
			return field, true
		}
		if field.Type.Kind != model.Struct {
			continue
		}
		if inner, found := pathTo(id, field.Parts); found {
			field.Nest(model.Struct, inner)
			return field, true
		}
	}
	return lake.Field{}, false
}

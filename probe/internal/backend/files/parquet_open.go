package files

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/thrift/lib/go/thrift"

	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/backend/files/store"

	"driftline/model/redact"
)

// withParquet opens a file for Arrow's reader, which may panic on a damaged
// one. Each of edits may change the footer before the reader sees it.
func (in input) withParquet(
	ctx context.Context, use func(*file.Reader, store.File) error, edits ...func(*metadata.FileMetaData),
) (err error) {
	opened, err := in.seekable(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	defer arrowrows.Recover(&err)
	footer, err := decodeFooter(ctx, opened)
	if err != nil {
		return err
	}
	for _, edit := range append(edits, dropUnknownAnnotations) {
		edit(footer)
	}
	encoded, err := footer.Serialize(ctx)
	if err != nil {
		return err
	}
	if footer, err = metadata.NewFileMetaData(encoded, nil); err != nil {
		return err
	}
	properties := parquet.NewReaderProperties(memory.DefaultAllocator)
	properties.BufferedStreamEnabled = true
	reader, err := file.NewParquetReader(store.Reader(opened), file.WithReadProps(properties),
		file.WithMetadata(footer))
	if err != nil {
		return err
	}
	return use(reader, opened)
}

// decodeFooter gives the footer as stored, with no schema built from it yet.
func decodeFooter(ctx context.Context, opened store.File) (*metadata.FileMetaData, error) {
	const trailerSize, mostFooterBytes = 8, 1 << 30
	trailer := make([]byte, trailerSize)
	if _, err := opened.ReadAt(trailer, max(opened.Size()-trailerSize, 0)); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(trailer))
	switch magic := string(trailer[4:]); {
	case magic == "PARE":
		return nil, redact.Errorf("driftline cannot read an encrypted Parquet file")
	case magic != "PAR1" || size > min(opened.Size()-trailerSize, mostFooterBytes):
		return nil, redact.Errorf("not a whole Parquet file: it does not end with a footer")
	}
	encoded := make([]byte, size)
	if _, err := opened.ReadAt(encoded, opened.Size()-trailerSize-size); err != nil {
		return nil, err
	}
	footer := &metadata.FileMetaData{}
	allocate(&footer.FileMetaData)
	limits := &thrift.TConfiguration{MaxMessageSize: int32(size) + 1}
	if err := footer.Read(ctx,
		thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(encoded)}, limits)); err != nil {
		return nil, redact.Errorf("not a whole Parquet file: its footer is damaged: %w", err)
	}
	return footer, nil
}

// allocate makes a value of a type whose name is internal to Arrow.
func allocate[T any](pointer **T) { *pointer = new(T) }

// dropUnknownAnnotations lets a column of a type newer than the reader be read as what it is stored as.
func dropUnknownAnnotations(footer *metadata.FileMetaData) {
	for _, element := range footer.FileMetaData.Schema {
		if element.LogicalType != nil && element.LogicalType.CountSetFieldsLogicalType() == 0 {
			element.LogicalType = nil
		}
	}
	for _, order := range footer.ColumnOrders {
		if order.CountSetFieldsColumnOrder() == 0 {
			footer.ColumnOrders = nil
		}
	}
}

// asThreeLevelLists respells the old layout of a list of lists, in which Arrow would see a struct.
func asThreeLevelLists(footer *metadata.FileMetaData) {
	for _, element := range footer.FileMetaData.Schema[1:] {
		isList := element.ConvertedType != nil &&
			schema.ConvertedType(*element.ConvertedType) == schema.ConvertedTypes.List
		if isList && element.GetNumChildren() == 1 &&
			parquet.Repetition(element.GetRepetitionType()) == parquet.Repetitions.Repeated {
			element.Name, element.ConvertedType, element.LogicalType = "list", nil, nil
		}
	}
}

// int96AsBytes declares INT96 as twelve plain bytes, which are stored alike. Arrow would wrap far dates around.
func int96AsBytes(footer *metadata.FileMetaData) {
	for _, element := range footer.FileMetaData.Schema {
		if physical := (*parquet.Type)(element.Type); physical != nil && *physical == parquet.Types.Int96 {
			*physical, element.TypeLength = parquet.Types.FixedLenByteArray, new(int32(parquet.Int96SizeBytes))
			footer.FileMetaData.KeyValueMetadata = nil // Arrow's own schema would undo the change
		}
	}
	for _, group := range footer.RowGroups {
		for _, chunk := range group.Columns {
			if physical := (*parquet.Type)(&chunk.MetaData.Type); *physical == parquet.Types.Int96 {
				*physical, chunk.MetaData.Statistics = parquet.Types.FixedLenByteArray, nil
			}
		}
	}
}

package files

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"driftline/model"
)

// suffixes lists how the files of each format end, before any compression.
var suffixes = map[model.Format][]string{
	model.FormatCSV:     {".csv", ".tsv", ".tab", ".psv"},
	model.FormatParquet: {".parquet", ".pq"},
	model.FormatJSON:    {".json"},
	model.FormatNDJSON:  {".ndjson", ".jsonl"},
	model.FormatArrow:   {".arrow", ".ipc", ".feather", ".arrows"},
	model.FormatAvro:    {".avro"},
	model.FormatExcel:   {".xlsx", ".xlsm", ".xls"},
}

var compressionSuffixes = []string{".gz", ".gzip", ".zst", ".zstd", ".bz2", ".lz4", ".xz", ".zlib"}

func suffixOf(name string) string {
	name = strings.ToLower(model.PublicPath(name))
	if slices.Contains(compressionSuffixes, path.Ext(name)) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return path.Ext(name)
}

// formatOf returns the format that a file's name implies, or "".
func formatOf(name string) model.Format {
	for format, endings := range suffixes {
		if slices.Contains(endings, suffixOf(name)) {
			return format
		}
	}
	return ""
}

var signatures = map[string]model.Format{
	"PAR1": model.FormatParquet, "ARROW1": model.FormatArrow, "\xff\xff\xff\xff": model.FormatArrow,
	"Obj\x01": model.FormatAvro,
}

// formatFound checks whether a source that was taken for CSV, as any unknown suffix is, has another format.
func formatFound(ctx context.Context, inputs []input) model.Format {
	found := model.FormatCSV
	for _, in := range inputs {
		if format := formatOf(in.Path); format == model.FormatCSV {
			return format
		} else if format != "" && in.inFolder && found != model.FormatParquet {
			found = format
		}
	}
	if found != model.FormatCSV || formatOf(inputs[0].Path) != "" {
		return found
	}
	if inputs[0].IsPipe {
		return formatOfPipe(ctx, inputs[0])
	}
	file, err := inputs[0].open(ctx)
	if err != nil {
		return found // the reader says why
	}
	defer file.Close()
	head := make([]byte, 8)
	_, _ = file.ReadAt(head, 0) // a shorter file has no signature
	return formatBySignature(head)
}

// startsAsJSON does not match a CSV header such as [id],[name].
var startsAsJSON = regexp.MustCompile(`^\x{feff}?\s*(\[\s*[{\]]|\{\s*["}])`)

// formatOfPipe goes by the first bytes alone, after any compression.
func formatOfPipe(ctx context.Context, pipe input) model.Format {
	stream, err := pipe.stream(ctx)
	if err != nil {
		return model.FormatCSV // the reader says why
	}
	defer stream.Close()
	head, _ := io.ReadAll(io.LimitReader(stream, 1024)) // the reader meets the same error
	switch {
	case startsAsJSON.Match(head):
		return model.FormatNDJSON // whose reader takes an array too
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return model.FormatExcel
	}
	return formatBySignature(head)
}

func formatBySignature(head []byte) model.Format {
	for signature, format := range signatures {
		if bytes.HasPrefix(head, []byte(signature)) {
			return format
		}
	}
	return model.FormatCSV
}

// keepFormat leaves out the files in a folder whose suffixes say that they are
// something else, and names them. If none has the format's suffix, all stay.
func keepFormat(inputs []input, format model.Format) (kept []input, notes []string) {
	fits := func(in input) bool {
		found := formatOf(in.Path)
		return found == format || isJSON(found) && isJSON(format)
	}
	if !slices.ContainsFunc(inputs, fits) {
		return inputs, nil
	}
	var left []string
	for _, in := range inputs {
		if !in.inFolder || fits(in) || suffixOf(in.Key) == "" && in.Size > 0 {
			kept = append(kept, in)
		} else if in.Size > 0 {
			left = append(left, in.Key)
		}
	}
	if len(left) > 0 {
		notes = []string{
			fmt.Sprintf("left out %d of the folder's files, such as %s, that are not named as %s",
				len(left), left[0], format),
		}
	}
	return kept, notes
}

func isJSON(format model.Format) bool {
	return format == model.FormatJSON || format == model.FormatNDJSON
}

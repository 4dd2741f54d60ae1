package probe

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/big"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"driftline/probe/internal/backend/files/store"
)

// pendingFolder holds one marker for each unfinished load of a table.
const pendingFolder = "_sqlload/pending/"

var partName = regexp.MustCompile(`^part-(.+)-\d+\.parquet$`)

// loadOf names the load that wrote a file. A file that SQLLoad did not name is its own.
func loadOf(key string) string {
	if m := partName.FindStringSubmatch(path.Base(key)); m != nil {
		return m[1]
	}
	return "/" + key
}

func isHiddenKey(key string) bool {
	return strings.Contains("/"+key, "/_") || strings.Contains("/"+key, "/.")
}

// finishedFiles picks the Parquet files that a reader of the table should see.
func finishedFiles(entries []store.Entry, read func(path string) ([]byte, error)) ([]store.Entry, error) {
	unfinished, replaced := map[string]bool{}, map[string]bool{}
	for _, entry := range entries {
		load, isMarker := strings.CutPrefix(entry.Key, pendingFolder)
		if !isMarker || strings.HasPrefix(load, ".") {
			continue
		}
		marker, err := read(entry.Path)
		if errors.Is(err, fs.ErrNotExist) { // the load has just finished
			continue
		} else if err != nil {
			return nil, err
		}
		switch state, keys, _ := strings.Cut(string(marker), "\n"); strings.TrimSpace(state) {
		case "writing", "aborted":
			unfinished[load] = true
		case "replacing":
			for key := range strings.Lines(keys) {
				replaced[strings.TrimRight(key, "\r\n")] = true
			}
		default:
			return nil, fmt.Errorf("%s does not start with writing, aborted or replacing", entry.Key)
		}
	}
	return slices.DeleteFunc(entries, func(e store.Entry) bool {
		return !strings.HasSuffix(e.Key, ".parquet") || isHiddenKey(e.Key) || replaced[e.Key] ||
			unfinished[loadOf(e.Key)]
	}), nil
}

var cursorField = regexp.MustCompile(`\{cursor(:date)?\}`)

// partitionsOf groups files by the folder that segment describes, oldest first.
// It also says why each file that is in no such folder cannot be placed.
func partitionsOf(entries []store.Entry, segment string) (partitions [][]store.Entry, strays []string) {
	around := cursorField.Split(segment, 2)
	if len(around) < 2 {
		return [][]store.Entry{entries}, nil
	}
	byValue := map[string][]store.Entry{}
	numbers := map[string]*big.Int{}
	for _, entry := range entries {
		folder, _, inFolder := strings.Cut(entry.Key, "/")
		value, starts := strings.CutPrefix(folder, around[0])
		value, ends := strings.CutSuffix(value, around[1])
		if !inFolder || !starts || !ends || value == "" {
			strays = append(strays, entry.Key+" is not in a partition folder "+segment+"/")
			continue
		}
		if unescaped, err := url.PathUnescape(value); err == nil {
			value = unescaped
		}
		if _, err := time.Parse(time.DateOnly, value); err != nil && strings.Contains(segment, "{cursor:date}") {
			strays = append(strays, fmt.Sprintf("%s is in a partition whose value %s is not a date such as 2024-03-01",
				entry.Key, value))
		}
		if number, ok := new(big.Int).SetString(value, 10); ok {
			numbers[value] = number
		}
		byValue[value] = append(byValue[value], entry)
	}
	values := slices.Sorted(maps.Keys(byValue)) // dates sort as text
	if len(numbers) == len(values) {
		slices.SortStableFunc(values, func(a, b string) int { return numbers[a].Cmp(numbers[b]) })
	}
	for _, value := range values {
		partitions = append(partitions, byValue[value])
	}
	return partitions, strays
}

// newestLoad keeps the files of the load that wrote last, and of any that ties with it.
func newestLoad(partition []store.Entry) []store.Entry {
	latest := slices.MaxFunc(partition, func(a, b store.Entry) int {
		return a.Modified.Compare(b.Modified)
	}).Modified.UnixMilli()
	newest := map[string]bool{}
	for _, entry := range partition {
		if entry.Modified.UnixMilli() == latest {
			newest[loadOf(entry.Key)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(partition), func(e store.Entry) bool { return !newest[loadOf(e.Key)] })
}

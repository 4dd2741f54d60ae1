package files

import "cmp"

// peekedFiles is how many of a source's files a peek opens. One would not do, as a writer may leave some empty.
const peekedFiles = 8

// mostRows is how many rows are read, unless an option says otherwise.
func (j *job) mostRows() int64 { return cmp.Or(j.peek, unlimited) }

// mostFiles is how many of a source's n files are read.
func (j *job) mostFiles(n int) int {
	if j.peek > 0 {
		return min(n, peekedFiles)
	}
	return n
}

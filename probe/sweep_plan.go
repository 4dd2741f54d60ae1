package probe

import (
	"driftline/model"
	"driftline/probe/internal/driver"
)

// A batch is what one probe reads under one deadline: every table asked of a
// database, or a single file source.
type batch struct {
	connection model.Connection
	requests   []model.Request
	askedBy    [][]int // for each request, the positions of the equal ones it answers
}

// A serverQueue holds the batches for one server; "" is the local disk.
type serverQueue struct {
	server  string
	batches []*batch
}

// planSweep merges equal requests and groups the rest, keeping their order.
func planSweep(reqs []model.Request) []*serverQueue {
	type place struct {
		batch *batch
		at    int
	}
	var queues []*serverQueue
	queueOf := map[string]*serverQueue{}
	batchOf := map[string]*batch{}
	placeOf := make(map[string]place, len(reqs))

	for i, req := range reqs {
		key := req.Key()
		if p, ok := placeOf[key]; ok {
			p.batch.askedBy[p.at] = append(p.batch.askedBy[p.at], i)
			continue
		}
		connection, batchKey := req.Source.Connection, key
		if connection.Engine != model.Files {
			batchKey = connection.Key()
		}
		b := batchOf[batchKey]
		if b == nil {
			b = &batch{connection: connection}
			batchOf[batchKey] = b
			server := driver.ServerOf(connection)
			if queueOf[server] == nil {
				queueOf[server] = &serverQueue{server: server}
				queues = append(queues, queueOf[server])
			}
			queueOf[server].batches = append(queueOf[server].batches, b)
		}
		placeOf[key] = place{b, len(b.requests)}
		b.requests = append(b.requests, req)
		b.askedBy = append(b.askedBy, []int{i})
	}
	return queues
}

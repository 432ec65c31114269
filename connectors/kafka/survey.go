package kafka

import (
	"context"
	"errors"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// place names a partition.
type place struct {
	topic  string
	number int32
}

func (p place) String() string { return p.topic + "/" + strconv.Itoa(int(p.number)) }

// home says where a partition is. topicID is zero before Kafka 2.8.
type home struct {
	topicID [16]byte
	leader  int32
}

// locate returns the partitions that some topics have now. It creates no topic.
func locate(ctx context.Context, client *kgo.Client, topics []string) (map[place]home, error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, name := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, err
	}
	homes := map[place]home{}
	for _, t := range response.Topics {
		switch err := kerr.ErrorForCode(t.ErrorCode); {
		case t.Topic == nil:
		case errors.Is(err, kerr.UnknownTopicOrPartition), errors.Is(err, kerr.InvalidTopicException):
			return nil, sqlerr.New(sqlerr.UndefinedObject, "Kafka has no topic %q", *t.Topic).WithHint("Create it first.")
		case err != nil:
			return nil, err
		default:
			for _, p := range t.Partitions {
				homes[place{*t.Topic, p.Partition}] = home{t.TopicID, p.Leader}
			}
		}
	}
	return homes, nil
}

// These stand for a time in a request for offsets.
const latest, earliest = -1, -2

// readCommitted is the isolation level that leaves out aborted and open transactions.
const readCommitted = 1

// offsets returns each partition's first offset at or after a time in milliseconds, or
// -1 if it has none. The latest is where the first open transaction begins.
func offsets(ctx context.Context, client *kgo.Client, homes map[place]home, millis int64) (map[place]int64, error) {
	byTopic := map[string][]kmsg.ListOffsetsRequestTopicPartition{}
	for at := range homes {
		p := kmsg.NewListOffsetsRequestTopicPartition()
		p.Partition, p.Timestamp = at.number, millis
		byTopic[at.topic] = append(byTopic[at.topic], p)
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.IsolationLevel = readCommitted
	for topic, partitions := range byTopic {
		request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: topic, Partitions: partitions})
	}
	response, err := request.RequestWith(ctx, client) // the client sends each leader its part
	if err != nil {
		return nil, err
	}
	found := map[place]int64{}
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return nil, err
			}
			found[place{t.Topic, p.Partition}] = p.Offset
		}
	}
	if len(found) != len(homes) {
		return nil, errors.New("a broker left a partition out of its answer")
	}
	return found, nil
}

// skipEmpty returns the first offset from a given one that may have a record. Compaction
// can leave a partition's last batches empty, and the client passes those in silence.
func skipEmpty(ctx context.Context, client *kgo.Client, at place, h home, from int64) (int64, error) {
	p := kmsg.NewFetchRequestTopicPartition()
	p.Partition, p.FetchOffset, p.PartitionMaxBytes = at.number, from, 1<<16
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel = readCommitted
	request.Topics = []kmsg.FetchRequestTopic{{Topic: at.topic, TopicID: h.topicID, Partitions: []kmsg.FetchRequestTopicPartition{p}}}
	response, err := request.RequestWith(ctx, client.Broker(int(h.leader)))
	if err != nil || len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return from, err
	}
	fetched, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{
		Offset: from, IsolationLevel: kgo.ReadCommitted(), Topic: at.topic, Partition: at.number,
	}, &response.Topics[0].Partitions[0], kgo.DefaultDecompressor(), nil)
	if fetched.Err != nil || len(fetched.Records) > 0 {
		return from, fetched.Err
	}
	return max(from, next), nil
}

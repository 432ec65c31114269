package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"path"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
)

// An object is its chunks, on one subject, and then a description, on another. The client
// library reads them, but does not write them here. Its Put sends all chunks at once from one
// buffer, and sends them again if the stream has no leader, so it can acknowledge an object
// that has wrong chunks, or has them in the wrong order.

const (
	objectStream = "OBJ_" + fileBucket
	objectChunks = "$O." + fileBucket + ".C."
	objectNames  = "$O." + fileBucket + ".M."
)

// subjectsOf needs a name whose last part is unique.
func subjectsOf(object string) (chunks, description string) {
	return objectChunks + path.Base(object), objectNames + base64.URLEncoding.EncodeToString([]byte(object))
}

// putObject sends each message once the one before it is stored. It must not be tried twice for a name.
func (n *Node) putObject(ctx context.Context, object string, data []byte) error {
	chunks, description := subjectsOf(object)
	info := jetstream.ObjectInfo{ObjectMeta: jetstream.ObjectMeta{Name: object}, Bucket: fileBucket, NUID: path.Base(object), Size: uint64(len(data))}
	digest := sha256.New()
	for chunk := range slices.Chunk(data, n.piece()) {
		if _, err := n.js.Publish(ctx, chunks, chunk); err != nil {
			return err
		}
		digest.Write(chunk)
		info.Chunks++
	}
	info.Digest = jetstream.GetObjectDigestValue(digest)
	body, err := json.Marshal(info)
	if err == nil {
		_, err = n.js.Publish(ctx, description, body)
	}
	return err
}

// removeObject also removes the chunks of a put that failed. The description goes last, so
// that the next owner finds what is left.
func (n *Node) removeObject(ctx context.Context, object string) error {
	chunks, description := subjectsOf(object)
	if err := n.purge(ctx, objectStream, chunks); err != nil {
		return err
	}
	return n.purge(ctx, objectStream, description)
}

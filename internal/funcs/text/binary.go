package text

import (
	"crypto/md5" //nolint:gosec // SQL's md5() is asked for by name
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"math/bits"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

func registerBinary(r *funcs.Registry) {
	r.Func("md5", funcs.Args{text}, text, funcs.Append1(md5Hex).Safe())
	r.Func("md5", funcs.Args{bytea}, text, funcs.Append1(md5Hex).Safe())
	r.Func("sha224", funcs.Args{bytea}, bytea, digest(sha256.New224))
	r.Func("sha256", funcs.Args{bytea}, bytea, digest(sha256.New))
	r.Func("sha384", funcs.Args{bytea}, bytea, digest(sha512.New384))
	r.Func("sha512", funcs.Args{bytea}, bytea, digest(sha512.New))
	r.Func("bit_count", funcs.Args{bytea}, types.Int8, funcs.Pure1(bitCount))
	r.Func("get_byte", funcs.Args{bytea, integer}, integer, funcs.Try2(getByte))
	r.Func("get_bit", funcs.Args{bytea, types.Int8}, integer, funcs.Try2(getBit))
	r.Func("set_byte", funcs.Args{bytea, integer, integer}, bytea, funcs.Append3(setByte))
	r.Func("set_bit", funcs.Args{bytea, types.Int8, integer}, bytea, funcs.Append3(setBit))
	for _, name := range []string{"gen_random_uuid", "uuidv4"} {
		r.Func(name, nil, types.UUID, funcs.AppendEach(randomUUID).Safe()).Is(funcs.Volatile)
	}
}

func md5Hex(_ *funcs.Call, dst, s []byte) ([]byte, error) {
	sum := md5.Sum(s) //nolint:gosec // as above
	return hex.AppendEncode(dst, sum[:]), nil
}

func digest(open func() hash.Hash) funcs.Impl {
	return funcs.Prepare(func(*funcs.Site) funcs.Impl {
		h := open()
		return funcs.Append1(func(_ *funcs.Call, dst, s []byte) ([]byte, error) {
			h.Reset()
			h.Write(s)
			return h.Sum(dst), nil
		})
	}).Safe()
}

func bitCount(s []byte) (n int64) {
	for _, b := range s {
		n += int64(bits.OnesCount8(b))
	}
	return n
}

func checkIndex(i int64, count int) error {
	if i < 0 || i >= int64(count) {
		return sqlerr.New(sqlerr.ArraySubscriptError, "index %d out of valid range, 0..%d", i, count-1)
	}
	return nil
}

func getByte(_ *funcs.Call, s []byte, i int64) (int64, error) {
	if err := checkIndex(i, len(s)); err != nil {
		return 0, err
	}
	return int64(s[i]), nil
}

func getBit(_ *funcs.Call, s []byte, i int64) (int64, error) {
	if err := checkIndex(i, 8*len(s)); err != nil {
		return 0, err
	}
	return int64(s[i/8] >> (i % 8) & 1), nil
}

func setByte(_ *funcs.Call, dst, s []byte, i, value int64) ([]byte, error) {
	if err := checkIndex(i, len(s)); err != nil {
		return nil, err
	}
	dst = append(dst, s...)
	dst[i] = byte(value)
	return dst, nil
}

func setBit(_ *funcs.Call, dst, s []byte, i, value int64) ([]byte, error) {
	if err := checkIndex(i, 8*len(s)); err != nil {
		return nil, err
	}
	if value != 0 && value != 1 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "new bit must be 0 or 1")
	}
	dst = append(dst, s...)
	dst[i/8] = dst[i/8]&^(1<<(i%8)) | byte(value)<<(i%8)
	return dst, nil
}

func randomUUID(_ *funcs.Call, dst []byte, _ int) ([]byte, error) {
	dst = append(dst, make([]byte, 16)...)
	_, err := rand.Read(dst)
	dst[6] = dst[6]&0x0f | 0x40 // version 4
	dst[8] = dst[8]&0x3f | 0x80 // the variant of RFC 9562
	return dst, err
}

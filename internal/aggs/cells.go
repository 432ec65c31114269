package aggs

import (
	"reflect"

	"github.com/freshet-sql/freshet/internal/vec"
)

// cells is a state of fixed size for each slot.
type cells[T any] struct {
	cell []T
}

func (c *cells[T]) grow(slots int) { c.cell = vec.Extended(c.cell, slots) }

func (c *cells[T]) warm(slots []int32) { vec.Warm(c.cell, slots) }

func (c *cells[T]) reset() { c.cell = c.cell[:0] }

func (c *cells[T]) size() (rows, bytes int) { return 0, len(c.cell) * sizeOf[T]() }

func sizeOf[T any]() int { return int(reflect.TypeFor[T]().Size()) }

// pool hands out numbered items and takes them back. Item 0 stands for none.
type pool[T any] struct {
	item []T
	free []int32
}

// take returns an item that is new, or as it was when it was given back.
func (p *pool[T]) take() int32 {
	if last := len(p.free) - 1; last >= 0 {
		i := p.free[last]
		p.free = p.free[:last]
		return i
	}
	p.item = vec.Extended(p.item, max(len(p.item), 1)+1)
	return int32(len(p.item) - 1)
}

func (p *pool[T]) give(i int32) { p.free = append(p.free, i) }

func (p *pool[T]) taken() int { return max(len(p.item)-1, 0) - len(p.free) }

func (p *pool[T]) bytes() int { return p.taken() * sizeOf[T]() }

func (p *pool[T]) empty() { p.item, p.free = p.item[:0], p.free[:0] }

// rowStates are states that take one row at a time, because a row costs them
// far more than a call does.
type rowStates interface {
	change(slot int32, args []*vec.Vector, i int, sign int64)
	result(slot int32, out *Results)
}

func updateByRow(s rowStates, in Changes, out *Results) {
	for i, slot := range in.Slots {
		if sign := in.Signs[i]; sign != 0 {
			s.change(slot, in.Args, i, int64(sign))
		}
		if in.Marks[i] {
			s.result(slot, out)
		}
	}
}

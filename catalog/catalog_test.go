package catalog

import (
	"slices"
	"testing"
)

func view(id ID, name string, reads ...ID) *Object {
	o := &Object{ID: id, Schema: Public, Name: name, Kind: View, Query: &Query{Refs: map[string]Ref{}}}
	for _, r := range reads {
		o.Query.Refs[string(rune(r))] = Ref{ID: r}
	}
	return o
}

func TestDependantsComeAfterWhatTheyNeed(t *testing.T) {
	// A replacement has made view 2 read the younger view 4.
	c := new(Catalog).With(view(1, "a"), view(2, "b", 1, 4), view(3, "c", 2), view(4, "d", 1), view(5, "e"))
	var got []string
	for _, o := range c.Dependants(1) {
		got = append(got, o.Name)
	}
	if want := []string{"d", "b", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestACatalogNeverChanges(t *testing.T) {
	first := new(Catalog).With(view(FirstUserID, "a"))
	renamed := first.With(view(FirstUserID, "b"))
	empty := renamed.Without(FirstUserID)
	if first.Find("", "a") == nil || first.Find("", "b") != nil || renamed.Find("", "a") != nil || renamed.ByID(FirstUserID) == nil {
		t.Error("one catalog shows the changes of another")
	}
	if len(empty.Objects()) != 0 || empty.NextID() != FirstUserID+1 {
		t.Errorf("after a drop: %d objects, next ID %d", len(empty.Objects()), empty.NextID())
	}
}

package flow

import (
	"slices"

	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Lost returns why an entry could not be applied in full: a file or a function that
// it needed was not to be had. The State is then no longer what the log says, and of no use.
func (s *State) Lost() error { return s.lost }

// noteLoss records the failure of a logged query if the disk is to blame.
func (s *State) noteLoss(q *Query, err error) {
	if code := sqlerr.From(err).Code; !slices.Contains(s.subscribed, q) && (code == sqlerr.IOError || code == sqlerr.DataCorrupted) {
		s.lost = err
	}
}

// addParts gives an entry's events to their streams, one batch at a time.
func (s *State) addParts(parts []journal.Events) {
	for i := 0; i < len(parts) && s.lost == nil; i++ {
		if parts[i].Staged == "" {
			s.applyEvents(&parts[i])
			continue
		}
		var staged []journal.Events
		staged, s.lost = s.config.Staged(parts[i].Staged)
		s.addParts(staged)
	}
}

// Done reports whether an entry has had a label.
func (s *State) Done(label string) bool { return s.done[label] }

func (s *State) noteDone(labels []string) {
	for _, label := range labels {
		s.done[label] = true
	}
}

package worker

import (
	"io"

	"quern/internal/domain"
	"quern/internal/store"
)

// Receiver takes the results of a transient run in place of the store. Its calls come one at a time.
type Receiver interface {
	// Table is given each step that has one, with the function that writes it as Parquet. An error ends the run.
	Table(step domain.Step, write func(io.Writer) error) error
	// Outcome is given the whole outcome, before the run's end is committed.
	Outcome(domain.Outcome)
}

// Receive makes a poll's submission transient: it will run on this replica, and its results will go to the receiver
// until forget is called.
func (w *Worker) Receive(submission *store.Submission, receiver Receiver) (forget func()) {
	id := store.NewRunID()
	submission.Request.Transient, submission.Poll.RunID, submission.Poll.Home = true, id, w.id
	w.receivers.Store(id, receiver)
	return func() { w.receivers.Delete(id) }
}

func (w *Worker) receiverOf(runID string) Receiver {
	found, _ := w.receivers.Load(runID)
	receiver, _ := found.(Receiver)
	return receiver
}

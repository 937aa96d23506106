// Package task runs slow work away from the keyboard. Every reply carries the
// id of its run, and one that has been overtaken is dropped.
package task

import (
	"context"

	tea "charm.land/bubbletea/v2"
)

// Task is one kind of work, of which only the latest run counts. It belongs to
// the program's Update, and its zero value is ready for use.
type Task struct {
	id     int
	cancel context.CancelFunc // nil unless a run is under way
}

// Reply is the message that a run ends with.
type Reply struct {
	task *Task
	id   int
	then func() tea.Cmd
}

// Run abandons the task's last run and starts another. work runs in the
// background, so it must share nothing that changes; then runs in Update.
func Run[T any](ctx context.Context, e *Task, work func(context.Context) (T, error), then func(T, error) tea.Cmd) tea.Cmd {
	e.Abandon()
	ctx, e.cancel = context.WithCancel(ctx)
	id := e.id
	return func() tea.Msg {
		value, err := work(ctx)
		return Reply{task: e, id: id, then: func() tea.Cmd { return then(value, err) }}
	}
}

// Busy reports whether a run is under way.
func (e *Task) Busy() bool { return e.cancel != nil }

// Abandon cancels the run that is under way, if there is one, and disowns its reply.
func (e *Task) Abandon() {
	if e.cancel != nil {
		e.cancel()
	}
	e.id, e.cancel = e.id+1, nil
}

// Deliver hands the reply to whoever asked, unless it is stale.
func (r Reply) Deliver() tea.Cmd {
	if r.id != r.task.id {
		return nil
	}
	r.task.Abandon()
	return r.then()
}

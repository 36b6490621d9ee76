package run

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/orangu/orangu/review"
)

// turn is a job's position among several jobs that share a reviewer. The zero value is for a job that runs alone.
type turn struct {
	// offset counts the files of all earlier jobs. firstLane is the first of the lanes assigned to this job.
	offset, firstLane int
}

// ReviewEach reviews unrelated changes, such as the cases of an evaluation, each as [Driver.Review] would.
// The jobs share the reviewer's lanes, and their events are reported as if one review contained all their files.
func (d Driver) ReviewEach(ctx context.Context, jobs []Job) ([]*review.Report, error) {
	var files []review.File
	offsets := make([]int, len(jobs))
	for i, job := range jobs {
		offsets[i] = len(files)
		for _, item := range job.Items() {
			files = append(files, review.NewFile(item))
		}
	}
	var observing sync.Mutex
	observe := func(event Event) {
		observing.Lock()
		defer observing.Unlock()
		if d.Observe != nil && event != nil {
			d.Observe(event)
		}
	}
	observe(Planned{Files: files})

	waiting := make(chan int, len(jobs))
	for i := range jobs {
		waiting <- i
	}
	close(waiting)
	reports := make([]*review.Report, len(jobs))
	var lanes errgroup.Group
	for lane := range max(d.Reviewer.Lanes, 1) {
		lanes.Go(func() (err error) {
			for i := range waiting {
				one := d
				one.Reviewer.Lanes = 1
				one.Observe = func(event Event) { observe(shifted(event, offsets[i])) }
				if reports[i], err = one.review(ctx, jobs[i], turn{offsets[i], lane}); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return reports, lanes.Wait()
}

// shifted renumbers one job's event for the combined review. It returns nil for an event that is not about one file.
func shifted(event Event, offset int) Event {
	switch event := event.(type) {
	case Asking:
		event.Index += offset
		return event
	case Answered:
		event.Index += offset
		return event
	case FileEnded:
		event.Index += offset
		return event
	}
	return nil
}

package project

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/orangu/orangu/internal/textfile"
	"github.com/orangu/orangu/review/check"
	"github.com/orangu/orangu/review/check/sarif"
)

var errRerunNeedsSARIF = errors.New("that report includes a linter's results; name them again with --sarif")

// linters returns the checker for other linters' results, if the review has any. The logs are read before the review
// begins, so that a bad one stops it even if no file is left to check.
func (p *Plan) linters(ctx context.Context, options ReviewOptions) ([]check.Checker, error) {
	if len(options.SARIF) == 0 {
		if options.Follows != nil && sarif.UsedIn(options.Follows) {
			return []check.Checker{sarif.Carry(options.Follows)}, nil
		}
		return nil, nil
	}
	// This is quick, so ignore cancellation: an early interrupt then still produces a report.
	ctx = context.WithoutCancel(ctx)
	var logs []*sarif.Log
	for _, path := range options.SARIF {
		log, err := p.project.readSARIF(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("--sarif: %w", err)
		}
		logs = append(logs, log)
	}
	paths, err := p.paths(ctx)
	if err != nil {
		return nil, err
	}
	repo := p.project.repo
	checkout := sarif.Checkout{Root: repo.Root, Dir: repo.Prefix, Paths: paths}
	return []check.Checker{sarif.New(checkout, p.project.Warn, logs...)}, nil
}

func (p *Project) readSARIF(ctx context.Context, path string) (*sarif.Log, error) {
	if path == "" {
		return nil, errors.New("the file's name is empty")
	}
	if err := p.RefuseTracked(ctx, path); err != nil {
		return nil, err
	}
	path = p.settings.Abs(path)
	text, err := textfile.Read(path, sarif.MaxBytes)
	if err != nil {
		return nil, err
	}
	// The log's folder is compared with the repository's root, which has its links resolved.
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(folder, filepath.Base(path))
	}
	return sarif.Parse(path, text)
}

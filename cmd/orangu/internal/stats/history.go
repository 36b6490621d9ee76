package stats

import (
	"bytes"
	"context"
	"encoding/gob"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/orangu/orangu/internal/atomicfile"
	"github.com/orangu/orangu/review/git"
)

// storedHistory caches every commit reachable from Head. A commit's ID determines everything stored about it, so after
// a rebase only the new commits are read. Cuts lists the commits at which a shallow clone ends.
type storedHistory struct {
	Head, Cuts string
	Commits    []git.Authored
}

// History returns the commits of HEAD, with authors' names mapped by .mailmap. It caches what it reads in file.
func History(ctx context.Context, repo *git.Repo, file string) (commits []git.Authored, shallow bool, err error) {
	now := storedHistory{Head: repo.Commit(ctx, "HEAD"), Cuts: repo.ShallowCuts(ctx)}
	if now.Head == "" {
		return nil, false, nil
	}
	stored := loadHistory(file, now.Cuts)
	now.Commits = stored.Commits
	if stored.Head != now.Head {
		now.Commits, err = read(ctx, repo, now.Head, stored.Commits)
		if err != nil {
			return nil, false, err
		}
		var body bytes.Buffer
		_ = gob.NewEncoder(&body).Encode(now)                     // plain values, into memory
		_ = atomicfile.Write(file, atomicfile.Seal(body.Bytes())) // on failure, the next run is only slower
	}
	authors := map[string]bool{}
	for _, commit := range now.Commits {
		authors[commit.Author] = true
		for _, coAuthor := range commit.CoAuthors {
			authors[coAuthor] = true
		}
	}
	names, err := repo.MappedNames(ctx, slices.Collect(maps.Keys(authors)))
	for i, commit := range now.Commits {
		now.Commits[i] = renamed(commit, names)
	}
	return now.Commits, now.Cuts != "", err
}

// renamed maps a commit's names, and lists each person once. A squashed merge often lists its own author as a co-author.
func renamed(commit git.Authored, names map[string]string) git.Authored {
	trailers := commit.CoAuthors
	commit.Author, commit.CoAuthors = names[commit.Author], nil
	for _, trailer := range trailers {
		if name := names[trailer]; name != commit.Author && !slices.Contains(commit.CoAuthors, name) {
			commit.CoAuthors = append(commit.CoAuthors, name)
		}
	}
	return commit
}

// loadHistory returns the cached history, or nothing if the cache is damaged or the clone's shallow boundary has moved.
// A commit at that boundary counts its entire tree as added, so the cached line counts would be wrong.
func loadHistory(file, cuts string) storedHistory {
	body, ok := atomicfile.ReadSealed(file)
	if !ok {
		return storedHistory{}
	}
	var stored storedHistory
	err := gob.NewDecoder(bytes.NewReader(body)).Decode(&stored)
	if err != nil || stored.Cuts != cuts {
		return storedHistory{}
	}
	return stored
}

// read returns the commits of head. It runs git, in several processes, only for commits that are not in known.
func read(ctx context.Context, repo *git.Repo, head string, known []git.Authored) ([]git.Authored, error) {
	ids, err := repo.History(ctx, head)
	if err != nil {
		return nil, err
	}
	byID := make(map[string]git.Authored, len(known))
	for _, commit := range known {
		byID[commit.ID] = commit
	}
	var (
		commits []git.Authored
		unknown []string
	)
	for _, id := range ids {
		if commit, ok := byID[id]; ok {
			commits = append(commits, commit)
		} else {
			unknown = append(unknown, id)
		}
	}
	const leastPerProcess = 200
	perProcess := max(len(unknown)/runtime.GOMAXPROCS(0)+1, leastPerProcess)
	batches := slices.Collect(slices.Chunk(unknown, perProcess))
	parts := make([][]git.Authored, len(batches))
	group, ctx := errgroup.WithContext(ctx)
	for i, batch := range batches {
		group.Go(func() (err error) {
			parts[i], err = repo.Authorship(ctx, batch)
			return err
		})
	}
	err = group.Wait()
	return append(commits, slices.Concat(parts...)...), err
}
